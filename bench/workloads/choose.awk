# Pairs of words, brace depth and a checksum: none of the training's code.
function mix(sum, text) { return (sum * 31 + length(text) + index(text, "e")) % 65521 }
NF > 1 {
    for (field = 2; field <= NF; field++) {
        if (!(($(field - 1), $field) in seen))
            pairs++
        seen[$(field - 1), $field] = FNR
        checksum = mix(checksum, $field)
    }
}
/[{}]/ {
    line = $0
    depth += gsub(/[{]/, "", line) - gsub(/[}]/, "", line)
    if (depth > deepest)
        deepest = depth
}
match($0, /[A-Z]+_[A-Z_]+/) { constants[substr($0, RSTART, RLENGTH)] += 1 }
END {
    for (name in constants)
        kinds++
    printf "%d %d %d %d\n", pairs, checksum, deepest, kinds
}
