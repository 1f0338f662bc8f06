# Prints a made-up day of a web server's log, in the combined log format.

# Each awk has a rand() of its own, and the tutorial shows what this log holds.
function random() { return (state = state * 16807 % 2147483647) / 2147483647 }
function skewed(power,    base, product) {
    for (product = base = random(); --power > 0;)
        product *= base
    return product
}
function pick(list,    items) { return items[int(skewed(2) * split(list, items, "|")) + 1] }
BEGIN {
    state = seed
    for (line = 0; line < 200000; line++) {
        number = int(skewed(3) * 3000)
        path = sprintf(pick("/api/items/%d|/static/%d.png|/articles/%d.html|/search?q=%d|/static/%d.css"), number)
        printf "192.0.2.%d - - [0%d/Jun/2026:%02d:%02d:%02d +0000] \"%s %s HTTP/1.1\" %s %d \"-\" \"%s\"\n",
            int(skewed(2) * 250), seed, line / 8400, line / 140 % 60, line % 60,
            pick("GET|GET|GET|POST|HEAD"), path, pick("200|200|200|304|302|404|500"), skewed(4) * 120000,
            pick("Mozilla/5.0 (X11; Linux) Chrome/140.0|Mozilla/5.0 (X11; Linux) Firefox/143.0|curl/8.5.0|examplebot/2.1")
    }
}
