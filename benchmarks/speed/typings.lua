-- A wrk script. Each request is a new typing by a random user, drawn around that user's own rhythm.
-- Its argument is a Lua file that returns {path, users, keys, rhythms}. User N types as rhythm N modulo their number.

local plan

function init(arguments)
  plan = dofile(arguments[1])
  math.randomseed(plan.seed)
end

local function draw(timing) -- {mean, spread} of the logarithm
  local normal = math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
  return math.exp(timing[1] + timing[2] * normal)
end

function request()
  local user = math.random(0, plan.users - 1)
  local rhythm, events, down = plan.rhythms[user % #plan.rhythms + 1], {}, 0
  for position, key in ipairs(plan.keys) do
    if position > 1 then down = down + draw(rhythm.gaps[position - 1]) end
    events[position] = string.format('{"key":"%s","down":%.1f,"up":%.1f}', key, down, down + draw(rhythm.holds[position]))
  end
  local body = '{"sample":{"typing":[' .. table.concat(events, ",") .. "]}}"
  return wrk.format("POST", plan.path .. "/users/u" .. user .. "/verify", nil, body)
end
