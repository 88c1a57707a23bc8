#include "ui/dataset/replace_preview.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QHeaderView>
#include <QTreeWidget>

namespace headroom::ui {

QDialog* replacePreview(const ImportReport& dryRun, QWidget* parent)
{
    auto* table = new QTreeWidget;
    table->setObjectName("changes");
    table->setAccessibleName(QDialog::tr("Changes"));
    table->setRootIsDecorated(false);
    table->setUniformRowHeights(true);
    table->setHeaderLabels({QDialog::tr("Image"), QDialog::tr("Added"), QDialog::tr("Removed"),
                            QDialog::tr("Changed")});
    LabelChange all;
    QList<QTreeWidgetItem*> items;
    for (const LabelChange& change : dryRun.changes) {
        auto* item =
            items.emplace_back(new QTreeWidgetItem({pathToQString(change.image.filename())}));
        item->setToolTip(0, QDir::toNativeSeparators(pathToQString(change.image)).toHtmlEscaped());
        for (int place = 1;
             const std::size_t count : {change.added, change.removed, change.changed})
            item->setData(place++, Qt::DisplayRole, qulonglong{count});
        all = {{},
               all.added + change.added,
               all.removed + change.removed,
               all.changed + change.changed};
    }
    table->addTopLevelItems(items);
    table->header()->setStretchLastSection(false);
    table->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    table->setSortingEnabled(true);
    table->sortByColumn(2, Qt::DescendingOrder);

    QLabel* summary =
        plainLabel(QDialog::tr("Images whose labels change: %L1. Objects added: %L2, removed: %L3, "
                               "changed: %L4.\nOther images that are added or labelled: %L5.\nEach "
                               "image keeps its split, and you can undo the import.")
                       .arg(dryRun.changes.size())
                       .arg(all.added)
                       .arg(all.removed)
                       .arg(all.changed)
                       .arg(dryRun.images - dryRun.changes.size()));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(QDialog::tr("Replace the labels"), QDialogButtonBox::AcceptRole)
        ->setObjectName("replace");

    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QDialog::tr("Replace existing labels"));
    dialog->setLayout(column({summary, {table, 1}, buttons}));
    dialog->layout()->setContentsMargins(12, 12, 12, 12);
    dialog->resize(digitsWidth(76), digitsWidth(50));
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return dialog;
}

} // namespace headroom::ui
