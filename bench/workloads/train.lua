-- Trees, sorting, strings, closures and arithmetic.
local function tree(depth)
  if depth == 0 then return {} end
  return { tree(depth - 1), tree(depth - 1) }
end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
local nodes = 0
for _ = 1, 60 do nodes = nodes + size(tree(13)) end

local seed, values = 1, {}
for i = 1, 240000 do
  seed = seed * 48271 % 2147483647
  values[i] = seed
end
table.sort(values, function(a, b) return a > b end)

local words, counts = {}, {}
for i = 1, 240000 do words[#words + 1] = string.format("w%d", values[i] % 5000) end
for word in table.concat(words, " "):gmatch("%w+") do counts[word] = (counts[word] or 0) + 1 end
local distinct = 0
for _ in pairs(counts) do distinct = distinct + 1 end

local Body = {}
Body.__index = Body
function Body:step(dt)
  local r = math.sqrt(self.x * self.x + self.y * self.y)
  self.vx, self.vy = self.vx - self.x / r * dt, self.vy - self.y / r * dt
  self.x, self.y = self.x + self.vx * dt, self.y + self.vy * dt
end
local body = setmetatable({ x = 1.0, y = 0.0, vx = 0.0, vy = 0.9 }, Body)
for _ = 1, 2000000 do body:step(0.001) end

local composite, primes = {}, 0
for i = 2, 2000000 do
  if not composite[i] then
    primes = primes + 1
    for j = i * 2, 2000000, i do composite[j] = true end
  end
end
print(nodes, values[100], distinct, string.format("%.4f", body.x), primes)
