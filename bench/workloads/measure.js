// A Huffman code, a ledger, a flood fill and long multiplication.
var seed = 11;
function random(n) { return (seed = seed * 16807 % 2147483647) % n; }

function huffman(text) {
    var counts = {}, codes = {}, trees;
    text.split("").forEach(function (letter) { counts[letter] = (counts[letter] | 0) + 1; });
    trees = Object.keys(counts).sort().map(function (key) { return { key: key, weight: counts[key] }; });
    while (trees.length > 1) {
        trees.sort(function (a, b) { return b.weight - a.weight || (a.key < b.key ? -1 : 1); });
        var low = trees.pop(), high = trees.pop();
        trees.push({ key: low.key + high.key, weight: low.weight + high.weight, sides: [low, high] });
    }
    (function walk(tree, code) {
        if (!tree.sides) codes[tree.key] = code;
        else tree.sides.forEach(function (side, bit) { walk(side, code + bit); });
    })(trees[0], "");
    return text.replace(/./g, function (letter) { return codes[letter]; }).length;
}
function Account(name) { this.name = name; this.balance = 100; this.history = []; }
Account.prototype.pay = function (other, amount) {
    if (amount > this.balance) throw { short: amount - this.balance };
    this.balance -= amount;
    other.balance += amount;
    this.history.push([other.name, amount].join(":"));
};
function regions(cells, side) {
    for (var found = 0, start = 0; start < cells.length; start++) {
        var stack = cells[start] ? [start] : [];
        for (found += stack.length; stack.length; ) {
            var at = stack.pop();
            if (cells[at]) { cells[at] = false; stack.push(at - 1, at + 1, at - side, at + side); }
        }
    }
    return found;
}
function factorial(n) {
    for (var digits = [1], k = 2; k <= n; k++)
        for (var i = 0, carry = 0; i < digits.length || carry; i++) {
            carry += (digits[i] || 0) * k;
            digits[i] = carry % 10000;
            carry = Math.floor(carry / 10000);
        }
    return digits.reverse().join("").slice(0, 12);
}

function main() {
    var words = [], accounts = [], cells = [], missing = 0, i;
    for (i = 0; i < 12000; i++) words.push(random(1 + random(50000)).toString(30));
    for (i = 0; i < 300; i++) accounts.push(new Account("a" + i));
    for (i = 0; i < 30000; i++)
        try { accounts[random(300)].pay(accounts[random(300)], random(60)); }
        catch (refusal) { missing += refusal.short; }
    for (i = 0; i < 40000; i++) cells.push(random(100) < 55);
    print(huffman(words.join(" ")), missing, accounts[7].history.length, regions(cells, 200), factorial(700));
}
while (passes-- > 0) main();
