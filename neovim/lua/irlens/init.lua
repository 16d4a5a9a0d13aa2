--- File types, commands, and what each LLZK or LLVM IR buffer gets.
local M = {}

--- A `.mlir` file is ours only if it is marked as LLZK, in today's spelling or the old one.
local function mlir_filetype(_, buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, -1, false) or {}) do
    if line:find('llzk.lang', 1, true) or line:find('veridise.lang', 1, true) then
      return 'llzk'
    end
  end
  return 'mlir'
end

function M.setup()
  local types = { ll = 'llvm', llzk = 'llzk', mlir = mlir_filetype }
  for _, extension in ipairs(vim.tbl_keys(types)) do
    types[extension:upper()] = types[extension]
  end
  vim.filetype.add({ extension = types })

  vim.api.nvim_create_user_command('IrlensPreview', function(call)
    require('irlens.preview').open(call.fargs[1])
  end, {
    nargs = '?',
    desc = 'Show what a pass would make of this file',
    complete = function(prefix)
      return require('irlens.preview').complete(prefix)
    end,
  })
  vim.api.nvim_create_user_command('IrlensApply', function()
    require('irlens.preview').apply()
  end, { desc = 'Apply the previewed pass' })
end

function M.attach(language, comment_prefix)
  vim.bo.comments = ':' .. comment_prefix
  vim.bo.commentstring = comment_prefix .. ' %s'
  vim.b.undo_ftplugin = 'setlocal comments< commentstring< | call v:lua.vim.treesitter.stop()'
  if vim.g.irlens_treesitter ~= false then
    require('irlens.parsers').highlight(language, vim.api.nvim_get_current_buf())
  end
end

return M
