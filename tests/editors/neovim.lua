--- Drives the plugin in a real Neovim, from the repository's root, with `irlens` on PATH:
---
---     nvim --clean --headless --cmd 'set runtimepath^=neovim' -l tests/editors/neovim.lua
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
    return parser and parser:parse() and #vim.treesitter.get_captures_at_pos(0, 3, 4) + #vim.treesitter.get_captures_at_pos(0, 9, 7) > 0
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

for content, filetype in pairs({ ['module attributes {llzk.lang} {}'] = 'llzk', ['module {}'] = 'mlir' }) do
  local file = vim.fn.tempname() .. '.mlir'
  vim.fn.writefile({ content }, file)
  vim.cmd.edit({ file, bang = true })
  assert(vim.bo.filetype == filetype, content .. ' has the file type ' .. vim.bo.filetype)
end

vim.cmd.checkhealth('irlens')
expect(':checkhealth reports', function() return has(text(), 'the llvm parser is loaded') end)
assert(not has(text(), 'ERROR') and not has(text(), 'WARNING'), text())
