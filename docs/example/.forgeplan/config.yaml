version: 1
project_name: Trailhead

fpf:
  preset: standard
  extend: true
  rules:
    - name: prd_without_rfc
      priority: 55
      action: INVESTIGATE
      when: {kind: prd, status: active, links_missing: [rfc]}
      message: "{id} is active, but no RFC says how it will be built."
