(: An index of the words in the notes. :)
for $item in //item, $word in tokenize($item/note, '\s+')[string-length() > 6]
group by $word
order by $word
return <entry word="{upper-case($word)}">{string-join($item/../@id, ', ')}</entry>
