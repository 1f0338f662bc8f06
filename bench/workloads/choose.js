// An expression evaluator, edit distance and a life game: none of the training's code.
function parse(source) {
    var tokens = source.match(/\d+|[a-z]+|\S/g), at = 0;
    function atom() {
        var token = tokens[at++], inner;
        if (token !== "(") return isNaN(token) ? { name: token } : { value: +token };
        inner = binary(0);
        at++;
        return inner;
    }
    function binary(level) {
        if (level === 2) return atom();
        var tree = binary(level + 1);
        while (["+-", "*%"][level].indexOf(tokens[at]) >= 0)
            tree = { op: tokens[at++], a: tree, b: binary(level + 1) };
        return tree;
    }
    return binary(0);
}
function evaluate(tree, scope) {
    if (!tree.op) return tree.name ? scope[tree.name] : tree.value;
    var a = evaluate(tree.a, scope), b = evaluate(tree.b, scope);
    switch (tree.op) {
    case "+": return a + b;
    case "-": return a - b;
    case "*": return a * b;
    default: return a % b;
    }
}
function distance(from, to) {
    var row = [], i, j, diagonal, above;
    for (j = 0; j <= to.length; j++) row.push(j);
    for (i = 1; i <= from.length; i++)
        for (diagonal = row[0]++, j = 1; j <= to.length; j++, diagonal = above) {
            above = row[j];
            row[j] = Math.min(above + 1, row[j - 1] + 1, diagonal + (from[i - 1] === to[j - 1] ? 0 : 1));
        }
    return row[to.length];
}
function generation(cells, side) {
    return cells.map(function (alive, at) {
        var around = -alive, dx, dy;
        for (dy = -side; dy <= side; dy += side)
            for (dx = -1; dx <= 1; dx++) around += cells[(at + dy + dx + cells.length) % cells.length];
        return around === 3 || (alive && around === 2) ? 1 : 0;
    });
}

function main() {
    var total = 0, a = "", b = "", cells = [], i, tree;
    for (i = 0; i < 9000; i++) {
        if (i % 30 === 0) tree = parse("(x * " + i + " + y) % 97 - (y + 3) * (x - " + i % 11 + ")");
        total += evaluate(tree, { x: i, y: i >> 3 });
    }
    for (i = 0; i < 130; i++) { a += (i * 7).toString(36); b += (i * 5).toString(36); }
    for (i = 0; i < 1600; i++) cells.push(i * i % 7 < 2 ? 1 : 0);
    for (i = 0; i < 20; i++) cells = generation(cells, 40);
    print(total, distance(a, b), cells.reduce(function (x, y) { return x + y; }));
}
while (passes-- > 0) main();
