(: A table of the dearer orders, each beside the next from the same customer. :)
<table>{
  for $order in /orders/order[item/@price > 80]
  let $next := $order/following-sibling::order[@customer = $order/@customer][1]
  return <tr id="{$order/@id}" next="{$next/@id}">{
    $order/item ! <td title="{replace(note, '[aeiou]', '')}">{format-number(@price * 1.2, '0.00')}</td>
  }</tr>
}</table>
