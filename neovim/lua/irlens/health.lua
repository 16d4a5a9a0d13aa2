--- `:checkhealth irlens`
local M = {}

local function check_server()
  vim.health.start('Server')
  local command = vim.lsp.config.irlens.cmd
  if type(command) ~= 'table' then
    vim.health.info('`cmd` is a function, and is not checked')
  elseif vim.fn.executable(command[1]) == 0 then
    vim.health.error(('`%s` was not found'):format(command[1]), {
      'Run `pipx install .` in the clone of irlens,',
      "or name the program: vim.lsp.config('irlens', { cmd = { '/path/to/irlens', 'serve' } })",
    })
  else
    local result = vim.system({ command[1], '--version' }, { text = true }):wait(10000)
    local report = result.code == 0 and vim.health.ok or vim.health.error
    report(('%s: %s'):format(vim.fn.exepath(command[1]), vim.trim(result.stdout .. result.stderr)))
  end
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('irlens') then
    vim.health.warn('it is not enabled', "Add vim.lsp.enable('irlens') to your init.lua")
  end
end

local function check_parsers()
  vim.health.start('Tree-sitter')
  local parsers = require('irlens.parsers')
  for _, language in ipairs(parsers.languages) do
    local state = parsers.state(language)
    if not vim.wait(60000, function() return state.is_loaded or state.failure ~= nil end) then
      vim.health.info(('the %s parser is still being compiled'):format(language))
    elseif state.failure then
      vim.health.warn(('no %s parser: %s'):format(language, state.failure))
    else
      vim.health.ok(('the %s parser is loaded'):format(language))
    end
  end
end

function M.check()
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('irlens needs Neovim 0.11 or later')
  end
  check_server()
  check_parsers()
end

return M
