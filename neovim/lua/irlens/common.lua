--- What the commands share: the client, messages, and read-only buffers.
local M = {}

function M.warn(message)
  vim.notify('irlens: ' .. message, vim.log.levels.WARN)
end

function M.client_of(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = 'irlens' })[1]
end

--- Like `client_of`, but tells the user if there is none.
function M.required_client(buffer)
  return M.client_of(buffer) or M.warn('the server is not attached to this buffer; see :checkhealth irlens')
end

--- JSON's null is no nil in every version of Neovim.
function M.present(value)
  return value ~= vim.NIL and value or nil
end

function M.set_text(buffer, text)
  local lines = vim.split(text:gsub('\r\n', '\n'):gsub('\n$', ''), '\n', { plain = true })
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
end

--- A buffer that goes with its last window, and in which `q` calls `close`.
function M.scratch(filetype, close)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = filetype
  vim.keymap.set('n', 'q', close, { buffer = buffer, desc = 'Close' })
  return buffer
end

function M.discard(buffer)
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_delete(buffer, { force = true })
  end
end

--- `place` is `winbar` or `statusline`. The text stays text there.
function M.label(buffer, place, text)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.wo[window][0][place] = ' ' .. text:gsub('%c', ' '):gsub('%%', '%%%%')
  end
end

return M
