--- Two read-only texts as a diff, below the other windows. Each comparison takes the place of the last.
local common = require('irlens.common')
local M = {}

---@type integer[]
local buffers = {}

function M.close()
  vim.iter(buffers):each(common.discard)
  buffers = {}
end

---@param sides {title: string, text: string}[]
function M.show(sides, filetype)
  M.close()
  local place = { split = 'below', win = -1 }
  for index, side in ipairs(sides) do
    buffers[index] = common.scratch(filetype, M.close)
    common.set_text(buffers[index], side.text)
    local window = vim.api.nvim_open_win(buffers[index], false, place)
    vim.api.nvim_win_call(window, vim.cmd.diffthis)
    common.label(buffers[index], 'statusline', side.title)
    place = { split = 'right', win = window }
  end
end

function M.holds(buffer)
  return vim.list_contains(buffers, buffer)
end

return M
