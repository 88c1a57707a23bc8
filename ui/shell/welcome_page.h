#pragma once

#include "engine/core/path.h"

#include <QWidget>

namespace headroom::ui {

/// What the window shows without a project: the ways to get one.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    /// Each action becomes a button, with its status tip as the explanation.
    WelcomePage(const QList<QAction*>& actions, const std::vector<Path>& recent,
                QWidget* parent = nullptr);

signals:
    void projectChosen(const headroom::Path& project);
};

} // namespace headroom::ui
