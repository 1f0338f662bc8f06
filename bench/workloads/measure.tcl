# A stack machine, a search of a graph, and a cipher.
proc pop {name} {
    upvar $name stack
    set top [lindex $stack end]
    set stack [lrange $stack 0 end-1]
    return $top
}
proc calculate {words} {
    foreach word $words {
        switch -- $word {
            + { lappend stack [expr {[pop stack] + [pop stack]}] }
            * { lappend stack [expr {[pop stack] * [pop stack] % 9973}] }
            default { lappend stack $word }
        }
    }
    pop stack
}
proc main {} {
    for {set i 0} {$i < 60000} {incr i} { incr total [calculate "$i 3 + 7 * $i 5 * +"] }
    set queue [set depth(1) 1]
    for {set at 0} {$at < [llength $queue]} {incr at} {
        set node [lindex $queue $at]
        foreach next [lmap step {2 3 7} { expr {($node * $step + 1) % 180001} }] {
            if {![info exists depth($next)]} { set depth($next) [expr {$depth($node) + 1}]; lappend queue $next }
        }
    }
    foreach letter [split [string repeat "attack at dawn" 27000] ""] {
        append secret [format %c [expr {([scan $letter %c] + [incr shift]) % 26 + 97}]]
    }
    puts "$total $depth($node) [string range $secret end-9 end]"
}
main
