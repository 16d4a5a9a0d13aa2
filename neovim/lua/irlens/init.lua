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

local BANNERS = { llvm = '^[;#]? ?%*%*%* IR Dump ', llzk = '^// %-%-%-%-%-// IR Dump ' }

--- A pass dump may have any name, but another language's file that quotes one is left alone.
local function recognise_dump(event)
  if vim.list_contains({ '', 'text', 'log', 'conf', 'mlir' }, vim.bo[event.buf].filetype) then
    for _, line in ipairs(vim.api.nvim_buf_get_lines(event.buf, 0, 5000, false)) do
      local language = vim.iter(BANNERS):find(function(_, banner) return line:find(banner) end)
      if language then
        vim.bo[event.buf].filetype = language
        return
      end
    end
  end
end

--- `.bc` is also the ending of scripts for the calculator, which are read as any text is.
local function read_bitcode(event)
  local file = io.open(event.match, 'rb')
  local magic = file and file:read(4)
  if file then
    file:close()
  end
  if vim.list_contains({ 'BC\192\222', '\222\192\23\11', 'ML\239R' }, magic) then
    return require('irlens.bitcode').read(event.buf)
  elseif file then
    vim.cmd('silent keepalt noautocmd read ++edit ' .. vim.fn.fnameescape(event.match))
    vim.api.nvim_buf_set_lines(event.buf, 0, 1, false, {})
  end
  vim.api.nvim_exec_autocmds(file and 'BufReadPost' or 'BufNewFile', { buffer = event.buf })
end

local function command(name, description, module, action, argument)
  vim.api.nvim_create_user_command(name, function()
    require('irlens.' .. module)[action](argument)
  end, { desc = description })
end

function M.setup()
  local types = { ll = 'llvm', llzk = 'llzk', mlir = mlir_filetype }
  for _, extension in ipairs(vim.tbl_keys(types)) do
    types[extension:upper()] = types[extension]
  end
  vim.filetype.add({ extension = types })
  local group = vim.api.nvim_create_augroup('irlens', {})
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'StdinReadPost' }, { group = group, nested = true, callback = recognise_dump })
  vim.api.nvim_create_autocmd('BufReadCmd', { group = group, nested = true, pattern = '*.{bc,mlirbc}', callback = read_bitcode })

  vim.api.nvim_create_user_command('IrlensPreview', function(call)
    require('irlens.preview').open(call.fargs[1])
  end, {
    nargs = '?',
    desc = 'Show what a pass would make of this file',
    complete = function(prefix)
      return require('irlens.preview').complete(prefix)
    end,
  })
  vim.api.nvim_create_user_command('IrlensPipeline', function(call)
    require('irlens.preview').open_pipeline(call.args)
  end, { nargs = 1, desc = 'Show what a pipeline of opt or llzk-opt would make of this file' })
  command('IrlensApply', 'Apply the previewed pass', 'preview', 'apply')
  command('IrlensNextChange', 'Show the next change to this function in a dump', 'dumps', 'change', 'next')
  command('IrlensPreviousChange', 'Show the previous change to this function in a dump', 'dumps', 'change', 'previous')
  command('IrlensChange', 'Show what this pass did to this function in a dump', 'dumps', 'change', 'current')
  command('IrlensOrigin', 'Show the pass that first produced this line of a dump', 'dumps', 'origin')
  command('IrlensWitnesses', 'Show the two witnesses of this under-constrained struct', 'witnesses', 'show')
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
