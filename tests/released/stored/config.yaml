# forgeplan-lsp: rule-without-when=off
fpf:
  extend: true
  thresholds: {exploit_reff: 0.7}
  diagnostics: {prd-goals-exist: hint}
  rules:
    - name: in_audit
      priority: 1
      action: EXPLORE
      condition: {field: phase, op: eq, value: audit}
