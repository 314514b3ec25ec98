-- From an empty file to a superseded decision, by code actions and rename alone. Started by test_neovim.py.
dofile(vim.env.SETUP)

local function until_(what, holds)
  assert(vim.wait(20000, holds), 'never saw ' .. what .. ': ' .. vim.inspect(vim.api.nvim_buf_get_lines(0, 0, -1, true)))
end

local function shows(text)
  until_(text, function() return vim.fn.search(text, 'nw') > 0 end)
end

local function diagnosed(code)
  until_(code, function() return vim.iter(vim.diagnostic.get(0)):any(function(it) return it.code == code end) end)
end

local function act(on, title)
  vim.fn.search(on, 'cw')
  vim.lsp.buf.code_action({ apply = true, filter = function(it) return vim.startswith(it.title, title) end })
end

local function start(name, id)
  vim.cmd.edit('.forgeplan/prds/' .. name)
  vim.cmd.write()
  diagnosed('invalid-frontmatter')
  act('^', 'Start ' .. id)
  shows('^id: ' .. id)
  vim.cmd.write()
  return vim.api.nvim_get_current_buf()
end

vim.lsp.handlers['window/showMessageRequest'] = function(_, question) return question.actions[1] end

local prd = start('offline-maps.md', 'PRD-001')
act('^id:', 'Add evidence')
shows('^kind: evidence')
diagnosed('evidence-field-missing')
act('^verdict:', 'Set verdict: supports')
shows('^verdict: supports')
act('^congruence_level:', 'Set congruence_level: 3')
shows('^congruence_level: 3')

vim.api.nvim_set_current_buf(prd)
diagnosed('high_trust_exploit')
-- An untouched template cannot be activated.
vim.cmd([[%s/^<!--.*-->$/- FR-001: A hiker can download the map of a region and follow a route offline./]])
vim.cmd.write()
act('^id:', 'Activate')
shows('^status: active')

start('maps-for-groups.md', 'PRD-002')
act('^id:', 'Advance phase to shape')
until_('the state file', function() return vim.uv.fs_stat('.forgeplan/state/PRD-002.yaml') ~= nil end)
vim.fn.search('PRD-002', 'cw')
vim.lsp.buf.rename('PRD-010')
shows('^# PRD-010')
-- Neovim sends a buffer's changes after a pause, which a script would outrun.
until_('the new id', function() return vim.inspect(vim.diagnostic.get(0)):find('PRD-010', 1, true) ~= nil end)

vim.api.nvim_set_current_buf(prd)
vim.cmd('let &undolevels = &undolevels') -- a script is otherwise one undo step
local before = vim.api.nvim_buf_get_lines(0, 0, -1, true)
act('^id:', 'Supersede by')
shows('^status: superseded')
vim.cmd.undo()
assert(vim.deep_equal(before, vim.api.nvim_buf_get_lines(0, 0, -1, true)), 'undo did not restore the text')
vim.cmd.redo()
vim.cmd.wall()
