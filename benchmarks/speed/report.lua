-- Appended to every wrk script: prints the run's figures as one line of JSON.

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"per_second":%f,"median_ms":%f,"p99_ms":%f,"failed":%d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout
  ))
end
