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
      message: "Trust (R_eff) is {r_eff}, below {explore_reff}. Add evidence or narrow the scope before you activate this draft."

    - name: stale_investigate
      priority: 20
      action: INVESTIGATE
      condition:
        any:
          - {field: is_stale, op: eq, value: true}
          - {field: expired_evidence_count, op: gt, value: 0}
      message: "{id} is stale or has expired evidence. Check it again before you rely on it."

    - name: high_trust_exploit
      priority: 30
      action: EXPLOIT
      condition: {field: r_eff, op: ge, value: exploit_reff}
      message: "Trust (R_eff) is {r_eff}, and {exploit_reff} is enough. You can build on it."

    - name: unproven_explore
      priority: 40
      action: EXPLORE
      condition:
        all:
          - {field: status, op: ne, value: draft}
          - {field: r_eff, op: lt, value: explore_reff}
      message: "Trust (R_eff) is {r_eff}, below {explore_reff}, but the status is {status}. Add evidence before you build on it."

    - name: draft_needs_adi
      priority: 50
      action: INVESTIGATE
      condition:
        all:
          - {field: status, op: eq, value: draft}
          - {field: depth, op: in, value: [deep, critical]}
          - {field: phase, op: in, value: [unknown, shape, validate]}
      message: "Before you activate this {depth} draft, list hypotheses, derive a prediction from each and test it (ADI)."

    - name: partial_trust_investigate
      priority: 60
      action: INVESTIGATE
      condition:
        all:
          - {field: r_eff, op: ge, value: explore_reff}
          - {field: r_eff, op: lt, value: investigate_reff}
      message: "Trust (R_eff) is {r_eff}, below {investigate_reff}. Test and measure its weakest part before you build on it."

    - name: near_exploit_investigate
      priority: 70
      action: INVESTIGATE
      condition:
        all:
          - {field: r_eff, op: ge, value: investigate_reff}
          - {field: r_eff, op: lt, value: exploit_reff}
      message: "Trust (R_eff) is {r_eff}, below the {exploit_reff} that depth {depth} needs. Strengthen its weakest evidence."
