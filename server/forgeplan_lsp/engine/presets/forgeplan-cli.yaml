# The five rules that the Forgeplan binary applies. They leave gaps, so there may be no winner.
fpf:
  rules:
    - name: blind-spot
      priority: 1
      action: EXPLORE
      when: {status: draft, r_eff: "< 0.01"}
      message: "R_eff {r_eff}: this draft is not proven yet."

    - name: weak-evidence
      priority: 2
      action: INVESTIGATE
      when: {status: [active, stale], r_eff: "< 0.5"}
      message: "R_eff {r_eff} < 0.50: {status}, but the evidence is weak."

    - name: orphan-active
      priority: 3
      action: EXPLORE
      when: {status: active, link_count: 0}
      message: "{id} is active but has no links."

    - name: medium-quality
      priority: 4
      action: INVESTIGATE
      when: {r_eff: "0.5..0.7"}
      message: "R_eff {r_eff} < 0.70: partly trusted, so test and measure."

    - name: ready-to-build
      priority: 5
      action: EXPLOIT
      when: {r_eff: ">= 0.7", overall: ">= 0.6"}
      message: "R_eff {r_eff} and quality {overall}: ready to build on."
