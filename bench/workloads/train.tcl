# Recursion, sorting, word counts and a sieve.
proc fibonacci {n} { expr {$n < 2 ? $n : [fibonacci [expr {$n - 1}]] + [fibonacci [expr {$n - 2}]]} }
proc main {} {
    for {set i 0; set seed 1} {$i < 200000} {incr i} {
        lappend values [set seed [expr {$seed * 48271 % 2147483647}]]
    }
    foreach value [lsort -integer $values] { dict incr counts [format w%d [expr {$value % 5000}]] }
    set sieve [lrepeat 700000 1]
    for {set i 2} {$i < 700000} {incr i} {
        if {![lindex $sieve $i]} continue
        incr primes
        for {set j [expr {$i * 2}]} {$j < 700000} {incr j $i} { lset sieve $j 0 }
    }
    puts "[fibonacci 28] [dict get $counts w7] $primes [string length [string map {1 one 2 two} $values]]"
}
main
