#include "ui/widgets/controls.h"

#include "engine/core/qt_strings.h"

#include <QApplication>
#include <QFileDialog>
#include <QToolButton>

namespace headroom::ui {
namespace {

QBoxLayout* filled(QBoxLayout* layout, std::initializer_list<Cell> cells)
{
    layout->setContentsMargins({});
    for (const Cell& cell : cells) {
        if (cell.widget)
            layout->addWidget(cell.widget, cell.stretch);
        else if (cell.layout)
            layout->addLayout(cell.layout, cell.stretch);
        else
            layout->addStretch(cell.stretch);
    }
    return layout;
}

} // namespace

QBoxLayout* row(std::initializer_list<Cell> cells)
{
    return filled(new QHBoxLayout, cells);
}

QBoxLayout* column(std::initializer_list<Cell> cells)
{
    return filled(new QVBoxLayout, cells);
}

QWidget* widgetWith(QLayout* layout, int margin)
{
    auto* widget = new QWidget;
    layout->setContentsMargins(margin, margin, margin, margin);
    widget->setLayout(layout);
    return widget;
}

QSplitter* sideBySide(const char* name, QWidget* main, QWidget* side, int sideWidth)
{
    auto* splitter = new QSplitter;
    splitter->setObjectName(name);
    splitter->addWidget(main);
    splitter->addWidget(side);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(10);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({1, sideWidth});
    return splitter;
}

QPushButton* button(const char* name, const QString& text, QObject* owner,
                    const std::function<void()>& slot)
{
    auto* result = new QPushButton(text);
    result->setObjectName(name);
    QObject::connect(result, &QPushButton::clicked, owner, slot);
    return result;
}

QAction* action(QWidget* owner, const QString& text, const QList<QKeySequence>& keys,
                const std::function<void()>& slot)
{
    QAction* result = owner->addAction(text, owner, slot);
    result->setShortcuts(keys);
    result->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    if (!keys.isEmpty())
        result->setToolTip(QString("%1 (%2)").arg(
            result->iconText(), QKeySequence::listToString(keys, QKeySequence::NativeText)));
    return result;
}

QWidget* buttonFor(QAction* action)
{
    auto* result = new QToolButton;
    result->setDefaultAction(action);
    result->setToolButtonStyle(Qt::ToolButtonTextOnly);
    result->setFocusPolicy(Qt::TabFocus);
    result->setMinimumHeight(QPushButton().sizeHint().height());
    result->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    return result;
}

void askForFolder(QWidget* parent, const QString& title,
                  const std::function<void(const Path&)>& chosen)
{
    auto* dialog = new QFileDialog(parent, title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                     [chosen](const QString& folder) { chosen(toPath(folder)); });
    dialog->open();
}

QLabel* hintLabel(const QString& text)
{
    QLabel* label = quietLabel(text);
    label->setAlignment(Qt::AlignCenter);
    label->setWordWrap(true);
    label->setMargin(12);
    return label;
}

QLabel* shrinkable(QLabel* label)
{
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

int digitsWidth(int count)
{
    return count * QFontMetrics(QApplication::font()).horizontalAdvance('0');
}

} // namespace headroom::ui
