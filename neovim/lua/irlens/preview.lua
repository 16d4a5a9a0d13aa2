--- The pass preview: a diff beside the file that follows its edits. There is one at a time.
local common = require('irlens.common')
local M = {}

local client_of, present, warn = common.client_of, common.present, common.warn

local PAUSE_MILLISECONDS = 150
local CONTENT_MODIFIED = vim.lsp.protocol.ErrorCodes.ContentModified
local notes = vim.api.nvim_create_namespace('irlens.preview')

---@class Preview
---@field source integer
---@field source_window integer
---@field buffer integer
---@field name string
---@field transform {pass: string}|{pipeline: string}
---@field others table<string, integer> By URI, the buffer that shows what becomes of another file.

---@type Preview?
local current

local function source_buffer()
  local buffer = vim.api.nvim_get_current_buf()
  return current and current.buffer == buffer and current.source or buffer
end

local function passes(buffer)
  local client = client_of(buffer)
  local parameters = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  local response = client and client:request_sync('irlens/passes', parameters, 10000, buffer)
  return response and response.result or {}
end

local function show_status(preview, status)
  common.label(preview.buffer, 'statusline', ('%s: %s'):format(preview.name, status))
end

local function close()
  if current then
    common.discard(current.buffer)
  end
end

--- Neovim has one diff in a tab page, so each other file is shown as a patch. Tells whether one is new.
local function show_others(preview, files)
  local shown, has_new = preview.others, false
  preview.others = {}
  for _, file in ipairs(files) do
    local buffer, path = shown[file.uri], vim.uri_to_fname(file.uri)
    if not (buffer and vim.api.nvim_buf_is_valid(buffer)) then
      has_new = has_new or not buffer
      buffer = common.scratch('diff', close)
      vim.api.nvim_win_call(vim.api.nvim_open_win(buffer, false, { split = 'below', win = -1 }), vim.cmd.diffoff)
    end
    preview.others[file.uri], shown[file.uri] = buffer, nil
    local old = vim.fn.bufloaded(path) == 1 and vim.fn.getbufline(vim.fn.bufadd(path), 1, '$') or vim.fn.readfile(path)
    local diff = vim.text.diff or vim.diff
    common.set_text(buffer, diff(table.concat(old, '\n') .. '\n', (file.text:gsub('\r\n', '\n')), { ctxlen = 3 }))
    common.label(buffer, 'statusline', ('%s also changes %s'):format(preview.name, vim.fn.fnamemodify(path, ':~:.')))
  end
  vim.iter(vim.tbl_values(shown)):each(common.discard)
  return has_new
end

local function show(preview, result)
  common.set_text(preview.buffer, result.text)
  vim.api.nvim_buf_call(preview.buffer, vim.cmd.diffupdate)
  vim.diagnostic.set(notes, preview.source, vim.tbl_map(function(note)
    return { lnum = note.range.start.line, col = 0, message = note.message, source = preview.name, severity = 'INFO' }
  end, result.notes), { virtual_lines = false, virtual_text = true })
  local status = present(result.edit) and ':IrlensApply applies it, q closes' or present(result.declined)
  local noted = #result.notes > 0 and (' (%d note%s)'):format(#result.notes, #result.notes > 1 and 's' or '') or ''
  show_status(preview, (status or 'nothing to change') .. noted)
  return show_others(preview, result.otherFiles)
end

--- Runs the pass on the text as it is now, and again if an edit overtakes that.
local function refresh(preview, on_result)
  local client = preview == current and client_of(preview.source)
  if not client then
    return
  end
  local document = { textDocument = vim.lsp.util.make_text_document_params(preview.source) }
  local method = preview.transform.pass and 'irlens/previewPass' or 'irlens/previewPipeline'
  client:request(method, vim.tbl_extend('error', document, preview.transform), function(failure, result)
    if preview ~= current then
      return
    elseif failure and failure.code ~= CONTENT_MODIFIED then
      show_status(preview, failure.message)
    elseif failure or result.version ~= vim.lsp.util.buf_versions[preview.source] then
      vim.defer_fn(function() refresh(preview, on_result) end, PAUSE_MILLISECONDS)
    else
      local has_new_files = show(preview, result)
      if on_result then
        on_result(result, has_new_files, client)
      end
    end
  end, preview.source)
end

local function follow_edits(preview)
  local latest = 0
  vim.api.nvim_buf_attach(preview.source, false, {
    on_lines = function()
      latest = latest + 1
      local edit = latest
      vim.defer_fn(function()
        if edit == latest then
          refresh(preview)
        end
      end, PAUSE_MILLISECONDS)
      return preview ~= current
    end,
  })
end

local function forget(preview)
  current = nil
  vim.diagnostic.reset(notes)
  vim.schedule(function() vim.iter(vim.tbl_values(preview.others)):each(common.discard) end)
  if vim.api.nvim_win_is_valid(preview.source_window) then
    vim.api.nvim_win_call(preview.source_window, vim.cmd.diffoff)
  end
end

local function start(source, transform)
  close()
  local buffer = common.scratch(vim.bo[source].filetype, close)
  local preview = {
    source = source,
    source_window = vim.fn.bufwinid(source),
    buffer = buffer,
    name = transform.pass or transform.pipeline,
    transform = transform,
    others = {},
  }
  current = preview
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.api.nvim_buf_get_lines(source, 0, -1, false))
  vim.api.nvim_create_autocmd('BufWipeout', { buffer = buffer, callback = function() forget(preview) end })
  local window = vim.api.nvim_open_win(buffer, false, { split = 'right', win = preview.source_window })
  vim.api.nvim_win_call(preview.source_window, vim.cmd.diffthis)
  vim.api.nvim_win_call(window, vim.cmd.diffthis)
  show_status(preview, 'running')
  follow_edits(preview)
  refresh(preview)
end

--- Without a `pass`, asks which.
function M.open(pass)
  local source = source_buffer()
  if not common.required_client(source) then
    return
  elseif pass then
    return start(source, { pass = pass })
  end
  local function label(item)
    return ('%s: %s'):format(item.name, item.summary)
  end
  vim.ui.select(passes(source), { prompt = 'Pass to preview', format_item = label }, function(item)
    if item then
      start(source, { pass = item.name })
    end
  end)
end

function M.open_pipeline(pipeline)
  local source = source_buffer()
  if common.required_client(source) then
    start(source, { pipeline = pipeline })
  end
end

function M.complete(prefix)
  local names = vim.tbl_map(function(item) return item.name end, passes(source_buffer()))
  return vim.tbl_filter(function(name) return vim.startswith(name, prefix) end, names)
end

function M.apply()
  local preview = current
  if not preview then
    return warn('there is no preview to apply')
  end
  refresh(preview, function(result, has_new_files, client)
    if not present(result.edit) then
      return warn(present(result.declined) or 'there is nothing to change')
    elseif has_new_files then
      return warn(preview.name .. ' changes other files too. Look at them, then apply it')
    end
    close()
    vim.lsp.util.apply_workspace_edit(result.edit, client.offset_encoding)
    if present(result.summary) then
      vim.notify(('%s: %s'):format(preview.name, result.summary))
    end
  end)
end

return M
