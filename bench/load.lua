-- Sends one request over and over. Each @N@ in the body becomes a number that is not used twice.
local parts, authorizations, run, sent = {}, {}, "", 0

function init(arguments)
  wrk.method, run = arguments[1], arguments[2]
  for part in (arguments[3] .. "@N@"):gmatch("(.-)@N@") do parts[#parts + 1] = part end
  authorizations = { unpack(arguments, 4) }
  wrk.headers["Content-Type"] = "application/json"
end

function request()
  sent = sent + 1
  wrk.headers["Authorization"] = authorizations[sent % #authorizations + 1]
  return wrk.format(nil, nil, nil, wrk.method == "POST" and table.concat(parts, run .. sent) or nil)
end

function done(summary)
  local errors = summary.errors
  print(summary.requests, summary.duration, errors.status + errors.connect + errors.read + errors.write)
end
