-- The main job in Neovim, which counts columns in UTF-8 and watches no files. Started by test_neovim.py.
dofile(vim.env.SETUP)

local function until_(what, holds)
  assert(vim.wait(20000, holds), 'never saw ' .. what .. ': ' .. vim.inspect(vim.diagnostic.get()))
end

local function diagnostic(buffer, code)
  return vim.iter(vim.diagnostic.get(buffer)):find(function(it) return it.code == code end)
end

local function open(path)
  vim.cmd.edit('.forgeplan/' .. path)
  local buffer = vim.api.nvim_get_current_buf()
  until_('diagnostics of ' .. path, function() return #vim.diagnostic.get(buffer) > 0 end)
  return buffer
end

local function hover_on(text)
  assert(vim.fn.search(text, 'cw') > 0)
  local client = vim.lsp.get_clients()[1]
  local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return client:request_sync('textDocument/hover', at, 20000, 0).result.contents.value
end

local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(it) return vim.startswith(it.title, title) end })
end

local seen = {}
local prd = open('prds/PRD-001.md')
seen.verdict = diagnostic(prd, 'low_trust_explore').message
local todo = diagnostic(prd, 'no-placeholders')
seen.underlined = vim.api.nvim_buf_get_text(prd, todo.lnum, todo.col, todo.end_lnum, todo.end_col, {})[1]
seen.mention = hover_on('EVID-001')
seen.hover = hover_on('Оплата')

local pack = open('evidence/EVID-001.md')
local line = vim.fn.search('refutes', 'cw') - 1
local column = vim.fn.col('.') - 1
vim.api.nvim_buf_set_text(pack, line, column, line, column + #'refutes', { 'supports' })
until_('the verdict follow an unsaved edit', function() return diagnostic(prd, 'high_trust_exploit') end)
act("Write 'verdict: supports'")
until_('the fix', function() return not diagnostic(pack, 'evidence-field-form') end)
seen.fixed = vim.api.nvim_buf_get_lines(pack, 0, -1, true)

vim.api.nvim_set_current_buf(prd)
vim.fn.search('Оплата', 'cw')
act('Mark phase done')
until_('the new phase', function() return hover_on('Оплата'):find('Phase:%** done') ~= nil end)

vim.fn.writefile({ '---', 'id: EVID-002', 'links: [{target: PRD-001, relation: informs}]', '---' },
  '.forgeplan/evidence/EVID-002.md')
until_('a file written by another program', function() return diagnostic(prd, 'low_trust_explore') end)

vim.fn.writefile({ vim.json.encode(seen) }, 'seen.json')
