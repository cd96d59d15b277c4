# Prints an administrator's menus from Redmine's own registry. `apps/redmine truth` runs it.
User.current = User.find_by_login("admin")

def module_of(item)
  return unless item.url.is_a?(Hash)

  action = "#{item.url[:controller]}/#{item.url[:action]}"
  Redmine::AccessControl.permissions.find { |permission| permission.actions.include?(action) }&.project_module
end

def entries(items, above, project)
  items.select { |item| item.allowed?(User.current, project) }.flat_map do |item|
    path = above + [item.caption(project).strip]
    [{ path: path, fields: [], module: module_of(item) }] + entries(item.children, path, project)
  end
end

# Each menu, under the entry that shows it.
menus = {
  top_menu: [], account_menu: [], application_menu: ["Projects"], admin_menu: ["Administration"],
  project_menu: %w[Projects Project]
}
found = menus.flat_map do |name, above|
  entries(Redmine::MenuManager.items(name).children, above, name == :project_menu ? Project.first : nil)
end
puts JSON.pretty_generate(found + [{ path: %w[Projects Project], fields: [] }])
