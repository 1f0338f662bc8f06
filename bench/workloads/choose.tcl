# A log's statistics, and queens.
proc queens {n placed} {
    set row [llength $placed]
    if {$row == $n} { return 1 }
    for {set column 0; set found 0} {$column < $n} {incr column} {
        set distance $row
        foreach other $placed {
            if {$other == $column || abs($other - $column) == $distance} break
            incr distance -1
        }
        if {$distance == 0} { incr found [queens $n [list {*}$placed $column]] }
    }
    return $found
}
proc main {} {
    for {set i 0} {$i < 300000} {incr i} {
        append log "host[expr {$i * 7 % 251}] GET /shop/[expr {$i * $i % 997}] [expr {$i * 31 % 9000}]\n"
    }
    foreach line [split [string trim $log] \n] {
        regexp {^(\w+) \w+ (\S+) (\d+)} $line -> host path size
        incr bytes($host) $size
        incr hits([lindex [split $path /] end])
    }
    puts "$bytes(host9) [array size hits] [queens 10 {}]"
}
main
