#pragma once

#include "engine/core/path.h"
#include "ui/widgets/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>

#include <functional>

// Shorthand for the layouts, buttons and actions that every page is made of.
namespace headroom::ui {

/// A widget, a nested layout or, with neither, space that stretches.
struct Cell {
    Cell() : stretch(1) {}
    Cell(QWidget* content, int share = 0) : widget(content), stretch(share) {}
    Cell(QLayout* content, int share = 0) : layout(content), stretch(share) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch = 0;
};

/// These have no margins.
QBoxLayout* row(std::initializer_list<Cell> cells);
QBoxLayout* column(std::initializer_list<Cell> cells);
QWidget* widgetWith(QLayout* layout, int margin = 0);

/// A splitter whose side panel keeps its width. The main window remembers it by its `name`.
QSplitter* sideBySide(const char* name, QWidget* main, QWidget* side, int sideWidth);

/// `name` is the object name. The slot lasts as long as `owner`.
QPushButton* button(const char* name, const QString& text, QObject* owner,
                    const std::function<void()>& slot);

/// Its keys work while the focus is anywhere in `owner`.
QAction* action(QWidget* owner, const QString& text, const QList<QKeySequence>& keys,
                const std::function<void()>& slot);
/// A button that follows an action, with its keys in the tool tip.
QWidget* buttonFor(QAction* action);

/// Returns at once, and calls `chosen` unless the user cancels.
void askForFolder(QWidget* parent, const QString& title,
                  const std::function<void(const Path&)>& chosen);

/// Wrapped, centred and quiet: what an empty view says to do next.
QLabel* hintLabel(const QString& text = {});
/// One line that is cut off rather than widen its window.
QLabel* shrinkable(QLabel* label);

/// The width of that many digits in the application's font.
int digitsWidth(int count);

} // namespace headroom::ui
