-- Shortest paths, queens, a tokenizer and matrices: none of the training's code.
local function push(heap, item)
  local i = #heap + 1
  while i > 1 and heap[i // 2].cost > item.cost do heap[i], i = heap[i // 2], i // 2 end
  heap[i] = item
end
local function pop(heap)
  local top, last, i = heap[1], table.remove(heap), 1
  local n = #heap
  while n > 0 do
    local child = i * 2
    if child < n and heap[child + 1].cost < heap[child].cost then child = child + 1 end
    if child > n or heap[child].cost >= last.cost then heap[i] = last break end
    heap[i], i = heap[child], child
  end
  return top
end
local side, best, heap = 440, {}, { { at = 0, cost = 0 } }
while #heap > 0 do
  local here = pop(heap)
  if not best[here.at] then
    best[here.at] = here.cost
    for _, move in ipairs({ 1, -1, side, -side }) do
      local to = here.at + move
      if to >= 0 and to < side * side and not best[to] then
        push(heap, { at = to, cost = here.cost + to * 7919 % 13 + 1 })
      end
    end
  end
end

local function queens(n, row, columns)
  if row > n then return 1 end
  local found = 0
  for column = 1, n do
    local safe = true
    for other = 1, row - 1 do
      local c = columns[other]
      if c == column or math.abs(c - column) == row - other then safe = false break end
    end
    if safe then
      columns[row] = column
      found = found + queens(n, row + 1, columns)
    end
  end
  return found
end

local text, tokens, at = ("total = price * 12 + tax(rate, 7); "):rep(36000), {}, 1
while at <= #text do
  local token = text:match("^[%a_]+", at) or text:match("^%d+", at) or text:sub(at, at)
  if token ~= " " then tokens[#tokens + 1] = token:upper() .. "." end
  at = at + #token
end

local n, a, trace = 200, {}, 0.0
for i = 1, n do
  a[i] = {}
  for j = 1, n do a[i][j] = (i - j) / (i + j) end
end
for i = 1, n do
  for j = 1, n do
    local sum, row = 0.0, a[i]
    for k = 1, n do sum = sum + row[k] * a[k][j] end
    trace = trace + sum
  end
end
print(best[side * side - 1], queens(10, 1, {}), #tokens, string.format("%.4f", trace))
