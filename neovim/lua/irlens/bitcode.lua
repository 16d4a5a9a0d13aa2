--- Bitcode and MLIR bytecode, read as the text that an installed disassembler makes of them.
local common = require('irlens.common')
local M = {}

local function disassemble(buffer)
  local config = vim.tbl_extend('keep', vim.lsp.config.irlens, { name = 'irlens' })
  config.root_dir = config.root_dir or vim.fs.root(buffer, config.root_markers)
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }) or -1)
  vim.wait(60000, function() return not client or client.initialized or client:is_stopped() end)
  local response = client and client:request_sync('irlens/disassemble', { uri = vim.uri_from_bufnr(buffer) }, 120000)
  if not response or response.err then
    return nil, response and response.err.message or 'the server gave no answer; see :checkhealth irlens'
  end
  return client, response.result
end

function M.read(buffer)
  -- The text must never be written over the binary file.
  vim.bo[buffer].buftype = 'nowrite'
  vim.bo[buffer].swapfile = false
  local client, result = disassemble(buffer)
  common.set_text(buffer, client and result.text or result)
  vim.bo[buffer].modified = false
  if client then
    vim.bo[buffer].filetype = result.languageId
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

return M
