# Fills paragraphs, indexes calls and sums numbers.
function flush() {
    widths[int(length(filled) / 8)]++
    filled = ""
}
NF == 0 { flush(); next }
{
    for (i = 1; i <= NF; i++) {
        if (length(filled) + length($i) >= 72)
            flush()
        filled = filled " " $i
        if ($i ~ /^[0-9.]+$/)
            total += $i % 1000
    }
    for (rest = $0; match(rest, /[a-z_]+\(/); rest = substr(rest, RSTART + RLENGTH))
        calls[toupper(substr(rest, RSTART, RLENGTH - 1))]++
}
sub(/^[ \t]*\/?\*+/, "") { comments += length($1 $NF) }
END {
    for (name in calls)
        once += calls[name] == 1
    printf "%d %d %d %d %.2f\n", once, widths[2], widths[8], comments, total
}
