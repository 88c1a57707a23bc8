#pragma once

#include "engine/core/path.h"
#include "ui/widgets/theme.h"

class QMainWindow;

// What the workbench remembers from one start to the next, in the user's QSettings.
namespace headroom::ui {

Theme preferredTheme();
void setPreferredTheme(Theme theme);

/// The latest first. Those that are no longer there are left out.
std::vector<Path> recentProjects();
void addRecentProject(const Path& project);

/// The window's place and size, and its named splitters.
void saveLayout(const QMainWindow& window);
void restoreLayout(QMainWindow& window);

} // namespace headroom::ui
