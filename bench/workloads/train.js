// Objects, sorting, strings, JSON and arithmetic.
function Node(depth) {
    this.left = depth > 0 ? new Node(depth - 1) : null;
    this.right = depth > 0 ? new Node(depth - 1) : null;
}
Node.prototype.size = function () {
    return this.left ? 1 + this.left.size() + this.right.size() : 1;
};

function main() {
    var nodes = 0, seed = 1, values = [], counts = {}, sum = 0, i, j;
    for (i = 0; i < 6; i++) nodes += new Node(12).size();
    for (i = 0; i < 9000; i++) values.push(seed = seed * 48271 % 2147483647);
    values.sort(function (a, b) { return a - b; });
    values.map(function (v) { return "w" + v % 900; }).join(" ").split(" ").forEach(function (word) {
        counts[word] = (counts[word] || 0) + 1;
    });
    var text = JSON.stringify(counts);
    for (i = 0; i < 20; i++) counts = JSON.parse(text);
    for (i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) & 0xffffff;
    var sieve = [], primes = 0;
    for (i = 0; i <= 150000; i++) sieve[i] = true;
    for (i = 2; i <= 150000; i++)
        if (sieve[i]) for (primes++, j = 2 * i; j <= 150000; j += i) sieve[j] = false;
    var x = 0.5;
    for (i = 0; i < 150000; i++) x = Math.sqrt(x + i / 3) - x * 0.25;
    print(nodes, values[50], text.replace(/w\d+/g, "k").length, sum, primes, x.toFixed(4));
}
while (passes-- > 0) main();
