--- Drives the plugin in a real Neovim, from the repository's root, with `irlens` on PATH:
---
---     nvim --clean --headless --cmd 'set runtimepath^=neovim' -l tests/editors/neovim.lua
local verifier = vim.fn.tempname()
vim.fn.writefile({ '#!/bin/sh', 'echo "<stdin>:3:3: error: not on my watch" >&2', 'exit 1' }, verifier)
vim.fn.setfperm(verifier, 'rwx------')
vim.lsp.config('irlens', { settings = { irlens = { programs = { opt = 'opt-22' }, verifyWith = { llvm = verifier } } } })
vim.lsp.enable('irlens')

local function expect(what, condition)
  assert(vim.wait(90000, condition, 50), 'timed out waiting until ' .. what)
  io.stdout:write('ok: ', what, '\n')
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

local function has(haystack, needle)
  return haystack:find(needle, 1, true) ~= nil
end

local function in_another_window(needle)
  return vim.iter(vim.api.nvim_list_wins()):any(function(window)
    return window ~= vim.api.nvim_get_current_win() and has(text(vim.api.nvim_win_get_buf(window)), needle)
  end)
end

local function open(name, filetype)
  vim.cmd.edit({ 'tests/editors/workspace/' .. name, bang = true })
  assert(vim.bo.filetype == filetype, name .. ' has the file type ' .. vim.bo.filetype)
  expect('the server attaches to ' .. name, function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  expect('tree-sitter highlights ' .. name, function()
    local parser = vim.treesitter.highlighter.active[vim.api.nvim_get_current_buf()] and vim.treesitter.get_parser()
    return parser and parser:parse() and #vim.treesitter.get_captures_at_pos(0, 4, 4) + #vim.treesitter.get_captures_at_pos(0, 9, 7) > 0
  end)
  for _, kind in ipairs({ 'folds', 'locals' }) do
    local query = assert(vim.treesitter.query.get('irlens_' .. filetype, kind), 'there is no query for ' .. kind)
    assert(query:iter_captures(vim.treesitter.get_parser():parse()[1]:root(), 0)(), kind .. ' captures nothing')
  end
end

local function hover(line, column, wanted)
  vim.api.nvim_win_set_cursor(0, { line, column })
  vim.lsp.buf.hover()
  expect('the hover says ' .. wanted, function() return in_another_window(wanted) end)
  vim.cmd.fclose()
end

open('slope.llzk', 'llzk')
expect('the unwritten read is reported', function()
  local found = vim.diagnostic.get(0, { lnum = 12 })[1]
  return found and found.code == 'maybe-uninit-read'
end)
hover(7, 6, '@y')

local original = text()
vim.ui.select = function(actions, options, choose)
  choose(vim.iter(actions):find(function(action) return has(options.format_item(action), 'Scalarize') end))
end
vim.lsp.buf.code_action()
expect('the code action scalarizes', function() return not has(text(), 'pod.read') end)
vim.cmd('silent undo')
assert(text() == original)

assert(vim.list_contains(vim.fn.getcompletion('IrlensPreview pod', 'cmdline'), 'pod-to-scalar'))
vim.cmd.IrlensPreview('pod-to-scalar')
expect('the preview shows the result', function() return vim.wo.diff and in_another_window('llzk.nondet') end)
expect("the pass's note is shown", function()
  return vim.iter(vim.diagnostic.get(0, { lnum = 12 })):any(function(found) return found.source == 'pod-to-scalar' end)
end)
vim.api.nvim_buf_set_lines(0, 4, 4, false, { '  // typed meanwhile 😀' })
expect('the preview follows an edit', function() return in_another_window('typed meanwhile 😀') end)
vim.api.nvim_buf_set_lines(0, 4, 4, false, { '  // and just before' })
vim.cmd.IrlensApply()
expect('the pass is applied', function() return not has(text(), 'pod.read') and not vim.wo.diff end)
assert(has(text(), 'typed meanwhile 😀') and has(text(), 'and just before') and #vim.api.nvim_list_wins() == 1)

open('library.llzk', 'llzk')
vim.cmd.IrlensPreview('pod-to-scalar')
expect('the preview shows the including file too', function() return in_another_window('+    %a = function.call') end)
vim.cmd.IrlensApply()
expect('both files are changed', function()
  local user = vim.fn.bufnr('user.llzk')
  return user > 0 and has(text(user), '@first(%i, %i)') and not has(text(), 'pod.read') and #vim.api.nvim_list_wins() == 1
end)

open('sums.ll', 'llvm')
hover(7, 3, '{1,+,1}')

local function windows()
  return #vim.api.nvim_list_wins()
end

open('divide.llzk', 'llzk')
local document = { textDocument = vim.lsp.util.make_text_document_params() }
local client, lenses = next(vim.lsp.buf_request_sync(0, 'textDocument/codeLens', document, 90000))
vim.lsp.get_client_by_id(client):exec_cmd(lenses.result[1].command)
expect('the lens opens the two witnesses', function() return windows() == 3 and in_another_window('quotient') end)
vim.cmd.only()

open('passes.txt', 'llvm')
vim.api.nvim_win_set_cursor(0, { 3, 0 })
vim.cmd.IrlensNextChange()
expect('the next change is that of SROA', function() return vim.fn.line('.') == 11 and in_another_window('alloca') end)
vim.cmd.IrlensNextChange()
expect('a pass that changed nothing is passed over', function()
  return vim.fn.line('.') == 23 and in_another_window('shl') and not in_another_window('alloca') and windows() == 3
end)
vim.cmd.IrlensPreviousChange()
expect('the previous change is that of SROA', function() return vim.fn.line('.') == 11 end)
vim.api.nvim_win_set_cursor(0, { 19, 2 })
vim.cmd.IrlensOrigin()
expect('the line is traced to SROA', function() return vim.fn.line('.') == 13 end)
vim.cmd.only()

open('sums.ll', 'llvm')
vim.cmd.IrlensPipeline('instcombine')
expect('a pipeline of opt is previewed', function() return in_another_window('align') end)
vim.cmd.only()

local copy = vim.fn.tempname() .. '.ll'
vim.fn.writefile(vim.fn.readfile('tests/editors/workspace/sums.ll'), copy)
vim.cmd.edit(copy)
expect('the server attaches to a copy', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
expect("saving adds the verifier's verdict", function()
  vim.cmd('silent write')
  return vim.wait(5000, function()
    return vim.iter(vim.diagnostic.get(0)):any(function(found) return has(found.message, 'not on my watch') end)
  end)
end)

local bitcode = vim.fn.tempname() .. '.bc'
assert(vim.system({ 'opt-22', 'tests/editors/workspace/sums.ll', '-o', bitcode }):wait().code == 0)
vim.cmd.edit({ bitcode, bang = true })
assert(vim.bo.filetype == 'llvm' and not vim.bo.modifiable and not pcall(vim.cmd.write), text())
hover(vim.fn.search('phi'), 3, '{1,+,1}')

local script = vim.fn.tempname() .. '.bc'
vim.fn.writefile({ 'scale = 2' }, script)
vim.cmd.edit({ script, bang = true })
assert(vim.bo.filetype == 'bc' and text() == 'scale = 2' and not vim.bo.modified, 'a script for bc is read as text')

for content, filetype in pairs({ ['module attributes {llzk.lang} {}'] = 'llzk', ['module {}'] = 'mlir' }) do
  local file = vim.fn.tempname() .. '.mlir'
  vim.fn.writefile({ content }, file)
  vim.cmd.edit({ file, bang = true })
  assert(vim.bo.filetype == filetype, content .. ' has the file type ' .. vim.bo.filetype)
end

vim.cmd.checkhealth('irlens')
expect(':checkhealth reports', function() return has(text(), 'the llvm parser is loaded') end)
assert(not has(text(), 'ERROR') and not has(text(), 'WARNING'), text())
