--- The two witnesses of an under-constrained struct, as a diff.
local common = require('irlens.common')
local M = {}

--- Without a `position`, of the struct at the cursor.
function M.show(position)
  local buffer = vim.api.nvim_get_current_buf()
  local client = common.required_client(buffer)
  if not client then
    return
  end
  local parameters = vim.lsp.util.make_position_params(0, client.offset_encoding)
  parameters.kind, parameters.position = 'witnesses', position or parameters.position
  client:request('irlens/view', parameters, function(failure, view)
    local reason = failure and failure.message or common.present(view.message)
    if reason then
      return common.warn(reason)
    end
    local sides = { { title = 'Witness 1', text = view.data.left }, { title = 'Witness 2', text = view.data.right } }
    require('irlens.comparison').show(sides, '')
    vim.notify(('%s: %s'):format(view.title, view.data.cause))
  end, buffer)
end

return M
