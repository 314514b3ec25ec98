fpf:
  policies:
    - name: needs_a_test
      severity: error
      condition:
        all:
          - {field: tags, op: contains, value: security}
          - not: {has_evidence: {verdict: supports, evidence_type: test, min_level: 3}}
      message: "{id} needs a test in the same context."
    - name: no_drafts
      when: {kind: spec, status: draft}
      message: "{id} is still a draft."
