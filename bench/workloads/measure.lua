-- A dictionary coder, a queue simulation in coroutines, a serialiser and a knapsack.
local seed = 7
local function random(n)
  seed = (seed * 1103515245 + 12345) & 0x7fffffff
  return (seed >> 8) % n + 1
end

local syllables, parts = { "ka", "to", "mi", "ra ", "sen", "lo ", "u", "ne. " }, {}
for i = 1, 450000 do parts[i] = syllables[random(#syllables)] end
local text, codes, known, run, emitted = table.concat(parts), {}, 0, "", 0
for i = 1, #text do
  local letter = text:sub(i, i)
  if codes[run .. letter] then
    run = run .. letter
  else
    known = known + 1
    codes[run .. letter], emitted, run = known, emitted ~ (codes[run] or letter:byte()), letter
  end
end

local tills, served = {}, 0
for i = 1, 50 do
  tills[i] = { queue = {}, step = coroutine.wrap(function(till)
    while true do
      local basket = table.remove(till.queue, 1)
      for _ = 1, basket and basket.items or 1 do coroutine.yield() end
      served = served + (basket and 1 or 0)
    end
  end) }
end
for _ = 1, 28000 do
  for _ = 1, 8 do table.insert(tills[random(#tills)].queue, { items = random(9) }) end
  for _, till in ipairs(tills) do till:step() end
end

local function serialise(value)
  if type(value) ~= "table" then return ("%q"):format(value) end
  local fields = {}
  for i, each in ipairs(value) do fields[i] = serialise(each) end
  return "{" .. table.concat(fields, ",") .. "}"
end
local rows = {}
for i = 1, 45000 do rows[i] = { i, syllables[random(8)], { random(999), i % 2 == 0 } } end
local copy = load("return " .. serialise(rows))()

local best = setmetatable({}, { __index = function() return 0 end })
for _ = 1, 900 do
  local weight, worth = random(90), random(400) / 4
  for room = 4000, weight, -1 do best[room] = math.max(best[room], best[room - weight] + worth) end
end
print(known, emitted, served, copy[#copy][3][1], best[4000], select(2, text:gsub("%a+%.", string.upper)))
