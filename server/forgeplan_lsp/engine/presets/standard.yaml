# The default rules. One of them always matches.
fpf:
  rules:
    - name: low_trust_explore
      priority: 10
      action: EXPLORE
      condition:
        all:
          - {field: status, op: eq, value: draft}
          - {field: r_eff, op: lt, value: explore_reff}
      message: "R_eff {r_eff} < {explore_reff}: this draft is still a hypothesis."

    - name: stale_investigate
      priority: 20
      action: INVESTIGATE
      condition:
        any:
          - {field: is_stale, op: eq, value: true}
          - {field: expired_evidence_count, op: gt, value: 0}
      message: "{id} is stale or has expired evidence: check it before you rely on it."

    - name: high_trust_exploit
      priority: 30
      action: EXPLOIT
      condition: {field: r_eff, op: ge, value: exploit_reff}
      message: "R_eff {r_eff} >= {exploit_reff}: trusted enough to build on."

    - name: unproven_explore
      priority: 40
      action: EXPLORE
      condition:
        all:
          - {field: status, op: ne, value: draft}
          - {field: r_eff, op: lt, value: explore_reff}
      message: "R_eff {r_eff} < {explore_reff}: {status}, but unproven."

    - name: draft_needs_adi
      priority: 50
      action: INVESTIGATE
      condition:
        all:
          - {field: status, op: eq, value: draft}
          - {field: depth, op: in, value: [deep, critical]}
          - {field: phase, op: in, value: [unknown, shape, validate]}
      message: "A {depth} draft needs ADI reasoning: list hypotheses, derive predictions and test them."

    - name: partial_trust_investigate
      priority: 60
      action: INVESTIGATE
      condition:
        all:
          - {field: r_eff, op: ge, value: explore_reff}
          - {field: r_eff, op: lt, value: investigate_reff}
      message: "R_eff {r_eff} < {investigate_reff}: partly trusted, so test and measure."

    - name: near_exploit_investigate
      priority: 70
      action: INVESTIGATE
      condition:
        all:
          - {field: r_eff, op: ge, value: investigate_reff}
          - {field: r_eff, op: lt, value: exploit_reff}
      message: "R_eff {r_eff} < {exploit_reff}: below the EXPLOIT threshold for depth {depth}."
