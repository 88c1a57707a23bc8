#include "ui/annotate/key_sheet.h"

#include "ui/widgets/controls.h"

#include <QDialogButtonBox>

namespace headroom::ui {

KeySheet::KeySheet(const QList<QAction*>& actions, QWidget* parent) : QDialog(parent)
{
    setWindowTitle(tr("Keys for annotating"));
    setAttribute(Qt::WA_DeleteOnClose);
    QList<std::pair<QString, QString>> entries{
        {tr("Drag"), tr("Draw a box, move one, or resize a selected one")},
        {tr("Shift+drag, Shift+click"), tr("Select more objects")},
        {tr("Ctrl+click"), tr("Select, with a drawing tool chosen")},
        {tr("Right click"), tr("Open an object's menu")},
        {tr("Wheel"), tr("Zoom at the cursor")},
        {tr("Right or middle drag"), tr("Pan")},
        {tr("Arrows"), tr("Nudge (by 10 with Shift), or else pan")},
        {tr("Ctrl+arrows"), tr("Resize the selection")},
        {tr("1 to 9, 0"), tr("Choose the class for new and selected objects")},
        {tr("Ctrl+Z, Ctrl+Y"), tr("Undo, redo")}};
    for (const QAction* one : actions) {
        if (!one->text().isEmpty() && !one->shortcuts().isEmpty())
            entries.emplace_back(
                QKeySequence::listToString(
                    one->shortcuts().first(std::min<qsizetype>(one->shortcuts().size(), 2)),
                    QKeySequence::NativeText)
                    .replace("; ", tr(" or ")),
                one->text());
    }

    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(18);
    grid->setVerticalSpacing(2);
    const int rows = static_cast<int>(entries.size() + 1) / 2;
    for (int place = 0; const auto& [keys, meaning] : std::as_const(entries)) {
        grid->addWidget(headingLabel(keys, 1), place % rows, place / rows * 2);
        grid->addWidget(plainLabel(meaning), place % rows, place / rows * 2 + 1);
        ++place;
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    setLayout(column({grid, buttons}));
    layout()->setContentsMargins(18, 18, 18, 12);
}

} // namespace headroom::ui

#include "moc_key_sheet.cpp"
