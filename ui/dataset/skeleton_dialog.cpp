#include "ui/dataset/skeleton_dialog.h"

#include "engine/dataset/class_edits.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"

#include <QDialogButtonBox>
#include <QLineEdit>
#include <QListWidget>

namespace headroom::ui {

SkeletonDialog::SkeletonDialog(Document& document, const ObjectClass& objectClass, QWidget* parent)
    : QDialog(parent),
      m_document(document),
      m_class(objectClass),
      m_newName(new QLineEdit),
      m_names(new QListWidget),
      m_linked(new QListWidget),
      m_problem(quietLabel(tr("Double-click a name to change it, or drag it to change the order.")))
{
    setWindowTitle(tr("Keypoints of %1").arg(toQString(objectClass.name)));
    setAttribute(Qt::WA_DeleteOnClose);
    m_newName->setObjectName("newKeypoint");
    m_newName->setPlaceholderText(tr("Type a keypoint's name, press Enter"));
    m_names->setObjectName("keypoints");
    m_names->setDragDropMode(QAbstractItemView::InternalMove);
    m_linked->setObjectName("links");
    for (const std::string& name : objectClass.skeleton.names)
        append(toQString(name));
    for (const auto& [one, other] : objectClass.skeleton.edges)
        m_links.insert(std::minmax(one, other));

    QPushButton* add = button("addKeypoint", tr("Add"), this, [this] { addTyped(); });
    QPushButton* remove = button("removeKeypoint", tr("Remove"), this, [this] {
        delete m_names->currentItem();
        showLinks();
    });
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    setLayout(column({row({{m_newName, 1}, add, remove}),
                      row({column({headingLabel(tr("In the order of placing"), 1), m_names}),
                           column({headingLabel(tr("Joined by a line to"), 1), m_linked})}),
                      m_problem, buttons}));
    layout()->setContentsMargins(14, 14, 14, 12);
    add->setDefault(true);
    m_newName->setFocus();

    connect(buttons, &QDialogButtonBox::accepted, this, &SkeletonDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_names, &QListWidget::currentRowChanged, this, &SkeletonDialog::showLinks);
    connect(m_names, &QListWidget::itemChanged, this, &SkeletonDialog::showLinks);
    connect(m_linked, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        const std::pair<int, int> link =
            std::minmax({keyAt(m_names->currentRow()), item->data(Qt::UserRole).toInt()});
        if (item->checkState() == Qt::Checked)
            m_links.insert(link);
        else
            m_links.erase(link);
    });
    m_names->setCurrentRow(0);
}

int SkeletonDialog::keyAt(int row) const
{
    return m_names->item(row)->data(Qt::UserRole).toInt();
}

void SkeletonDialog::append(const QString& name)
{
    auto* item = new QListWidgetItem(name);
    item->setFlags(item->flags() | Qt::ItemIsEditable);
    item->setData(Qt::UserRole, m_nextKey++);
    m_names->addItem(item);
}

void SkeletonDialog::addTyped()
{
    if (m_newName->text().trimmed().isEmpty())
        return;
    // Most skeletons are chains, so a new keypoint starts out joined to the current one.
    if (m_names->currentRow() >= 0)
        m_links.emplace(keyAt(m_names->currentRow()), m_nextKey);
    append(m_newName->text());
    m_names->setCurrentRow(m_names->count() - 1);
    m_newName->clear();
}

void SkeletonDialog::showLinks()
{
    m_linked->clear();
    const int current = m_names->currentRow();
    for (int line = 0; current >= 0 && current < m_names->count() && line < m_names->count();
         ++line) {
        if (line == current)
            continue;
        auto* item = new QListWidgetItem(m_names->item(line)->text());
        item->setData(Qt::UserRole, keyAt(line));
        item->setCheckState(m_links.contains(std::minmax({keyAt(current), keyAt(line)}))
                                ? Qt::Checked
                                : Qt::Unchecked);
        m_linked->addItem(item);
    }
}

void SkeletonDialog::accept()
{
    addTyped();
    Skeleton skeleton{.hasNoMirrorPairs = m_class.skeleton.hasNoMirrorPairs};
    std::vector<int> formerPlaces;
    std::map<int, int> rows;
    for (int line = 0; line < m_names->count(); ++line) {
        skeleton.names.push_back(m_names->item(line)->text().toStdString());
        formerPlaces.push_back(keyAt(line) < std::ssize(m_class.skeleton.names) ? keyAt(line) : -1);
        rows[keyAt(line)] = line;
    }
    const auto renumbered = [&rows](const auto& pairs) {
        std::vector<std::pair<int, int>> kept;
        for (const auto& [one, other] : pairs) {
            if (rows.contains(one) && rows.contains(other))
                kept.emplace_back(rows[one], rows[other]);
        }
        return kept;
    };
    skeleton.edges = renumbered(m_links);
    skeleton.mirrorPairs = renumbered(m_class.skeleton.mirrorPairs);
    try {
        m_document.perform(tr("Edit the keypoints"),
                           setSkeleton(m_document.dataset(), m_class.id, skeleton, formerPlaces));
        QDialog::accept();
    } catch (const Error& error) {
        m_problem->setText(engineText(error));
    }
}

} // namespace headroom::ui

#include "moc_skeleton_dialog.cpp"
