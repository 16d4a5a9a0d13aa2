--- Pass dumps: stepping through the changes to a function, and finding the pass that made a line.
local common = require('irlens.common')
local comparison = require('irlens.comparison')
local M = {}

--- That of the dump last asked about, which the commands mean while the cursor is in its diff.
local dump_window

--- Waits for the answer, so that each step starts where the one before has put the cursor.
local function ask(method, direction)
  if not (comparison.holds(vim.api.nvim_get_current_buf()) and dump_window and vim.api.nvim_win_is_valid(dump_window)) then
    dump_window = vim.api.nvim_get_current_win()
  end
  local buffer = vim.api.nvim_win_get_buf(dump_window)
  local client = common.required_client(buffer)
  if not client then
    return
  end
  local parameters = vim.lsp.util.make_position_params(dump_window, client.offset_encoding)
  parameters.direction = direction
  local response = client:request_sync(method, parameters, 120000, buffer)
  local change = response and common.present(response.result)
  if not change then
    return common.warn(response and response.err and response.err.message or 'the server gave no answer')
  end
  if common.present(change.after) then
    vim.api.nvim_set_current_win(dump_window)
    vim.cmd("normal! m'")
    vim.api.nvim_win_set_cursor(dump_window, { change.position.line + 1, 0 })
    comparison.close()
    if change.pass ~= '' then -- Otherwise the line is as old as the dump.
      comparison.show({ change.before, change.after }, vim.bo[buffer].filetype)
    end
  end
  vim.notify(change.message)
end

---@param direction 'previous'|'next'|'current'
function M.change(direction)
  ask('irlens/passChange', direction)
end

function M.origin()
  ask('irlens/lineOrigin')
end

return M
