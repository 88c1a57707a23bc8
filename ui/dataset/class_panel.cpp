#include "ui/dataset/class_panel.h"

#include "engine/dataset/class_edits.h"
#include "engine/dataset/mirror_pairs.h"
#include "engine/text/phrases.h"
#include "ui/dataset/skeleton_dialog.h"
#include "ui/widgets/controls.h"

#include <QColorDialog>
#include <QHeaderView>
#include <QInputDialog>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QTreeWidget>

namespace headroom::ui {
namespace {

/// Letters that are typed here look for a class, and are no keys of the page.
class ClassList : public QTreeWidget {
protected:
    bool event(QEvent* event) override
    {
        if (event->type() == QEvent::ShortcutOverride) {
            const auto* key = static_cast<QKeyEvent*>(event);
            const QChar typed = key->text().isEmpty() ? QChar() : key->text().front();
            if (typed.isPrint() && !typed.isDigit() &&
                !key->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier)) {
                event->accept();
                return true;
            }
        }
        return QTreeWidget::event(event);
    }
};

} // namespace

ClassPanel::ClassPanel(Document& document, bool showsKeys, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_showsKeys(showsKeys),
      m_list(new ClassList),
      m_newName(new QLineEdit),
      m_addButton(button("addClass", tr("Add"), this, [this] { add(); })),
      m_editButton(makeEditButton())
{
    m_list->setObjectName("classes");
    m_list->setAccessibleName(tr("Classes"));
    m_list->setHeaderLabels({tr("Class"), tr("Objects"), tr("Key")});
    m_list->setColumnHidden(2, !showsKeys);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->header()->setStretchLastSection(false);
    m_list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_newName->setObjectName("newClass");
    m_newName->setPlaceholderText(tr("Find or add a class"));
    m_newName->setAccessibleName(tr("Find or add a class"));
    m_addButton->hide();
    setLayout(column({row({{m_newName, 1}, m_addButton, m_editButton}), {m_list, 1}}));

    connect(m_newName, &QLineEdit::returnPressed, this, &ClassPanel::chooseOrAdd);
    connect(m_newName, &QLineEdit::textChanged, this, &ClassPanel::filter);
    for (const auto signal : {&QTreeWidget::clicked, &QTreeWidget::activated})
        connect(m_list, signal, this, [this](const QModelIndex& index) { choose(index.row()); });
    connect(&document, &Document::opened, this, &ClassPanel::refresh);
    connect(&document, &Document::edited, this, &ClassPanel::refresh);
}

QWidget* ClassPanel::makeEditButton()
{
    auto* menu = new QMenu(this);
    const auto addEntry = [&](const QString& text, void (ClassPanel::*slot)(const ObjectClass&)) {
        m_list->addAction(menu->addAction(text, this, [this, slot] {
            // A copy, since the dataset may change while a dialog is open.
            if (const std::optional<ClassId> id = current())
                (this->*slot)(ObjectClass(m_document.dataset().classWithId(*id)));
        }));
    };
    addEntry(tr("&Rename…"), &ClassPanel::rename);
    addEntry(tr("Change &colour…"), &ClassPanel::recolour);
    addEntry(tr("&Keypoints…"), &ClassPanel::editSkeleton);
    addEntry(tr("Mirror &pairs…"), &ClassPanel::pairKeypoints);
    addEntry(tr("&Merge into…"), &ClassPanel::merge);
    addEntry(tr("&Delete"), &ClassPanel::remove);
    auto* opener = new QPushButton(tr("Edit"));
    opener->setMenu(menu);
    return opener;
}

std::optional<ClassId> ClassPanel::current() const
{
    const QTreeWidgetItem* item = m_list->currentItem();
    return item ? std::optional<ClassId>(item->data(0, Qt::UserRole).toLongLong()) : std::nullopt;
}

void ClassPanel::choose(int row)
{
    if (QTreeWidgetItem* item = m_list->topLevelItem(row)) {
        m_newName->clear();
        m_list->setCurrentItem(item);
        emit chosen(*current());
    }
}

void ClassPanel::refresh()
{
    const std::optional<ClassId> before = current();
    const std::vector<ObjectClass>& classes = m_document.dataset().classes;
    while (m_list->topLevelItemCount() > std::ssize(classes))
        delete m_list->topLevelItem(0);
    for (int line = 0; const ObjectClass& one : classes) {
        QTreeWidgetItem* item = line < m_list->topLevelItemCount() ? m_list->topLevelItem(line)
                                                                   : new QTreeWidgetItem(m_list);
        item->setData(0, Qt::UserRole, qint64{one.id});
        item->setIcon(0, swatchOf(colourOf(one)));
        item->setText(0, toQString(one.name));
        item->setText(1, locale().toString(m_document.boxesOf(one.id)));
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        item->setTextAlignment(2, Qt::AlignCenter);
        item->setText(2, ++line <= 10 && m_showsKeys ? QString::number(line % 10) : QString());
        if (one.id == before || !m_list->currentItem())
            m_list->setCurrentItem(item);
    }
    m_editButton->setEnabled(!classes.empty());
}

void ClassPanel::beginSearch()
{
    m_newName->setFocus();
    m_newName->selectAll();
}

void ClassPanel::filter()
{
    const QString typed = m_newName->text().trimmed();
    for (int line = 0; line < m_list->topLevelItemCount(); ++line) {
        QTreeWidgetItem* item = m_list->topLevelItem(line);
        item->setHidden(!item->text(0).contains(typed, Qt::CaseInsensitive));
    }
    m_addButton->setVisible(!typed.isEmpty() &&
                            !m_document.dataset().classNamed(typed.toStdString()));
}

void ClassPanel::chooseOrAdd()
{
    const QString typed = m_newName->text().trimmed();
    if (typed.isEmpty())
        return;
    for (const Qt::MatchFlag match :
         {Qt::MatchExactly, Qt::MatchFixedString, Qt::MatchStartsWith, Qt::MatchContains}) {
        if (const QList<QTreeWidgetItem*> found = m_list->findItems(typed, match);
            !found.isEmpty()) {
            choose(m_list->indexOfTopLevelItem(found.front()));
            return;
        }
    }
    add();
}

void ClassPanel::editSkeleton(const ObjectClass& objectClass)
{
    (new SkeletonDialog(m_document, objectClass, this))->open();
}

void ClassPanel::add()
{
    const ClassId id = m_document.freeClassId();
    m_document.attempt(tr("Add a class"), [&] {
        return addClass(m_document.dataset(), id, m_newName->text().toStdString());
    });
    if (m_document.freeClassId() == id)
        return;
    m_newName->clear();
    choose(m_list->topLevelItemCount() - 1);
}

void ClassPanel::rename(const ObjectClass& objectClass)
{
    bool accepted = false;
    const QString name =
        QInputDialog::getText(this, tr("Rename a class"), tr("New name:"), QLineEdit::Normal,
                              toQString(objectClass.name), &accepted);
    if (accepted)
        m_document.attempt(tr("Rename a class"), [&] {
            return renameClass(m_document.dataset(), objectClass.id, name.toStdString());
        });
}

void ClassPanel::recolour(const ObjectClass& objectClass)
{
    if (const QColor colour = QColorDialog::getColor(colourOf(objectClass), this); colour.isValid())
        m_document.attempt(tr("Recolour a class"), [&] {
            return recolourClass(m_document.dataset(), objectClass.id, colour.rgb() & RGB_MASK);
        });
}

void ClassPanel::pairKeypoints(const ObjectClass& objectClass)
{
    const Skeleton& skeleton = objectClass.skeleton;
    if (skeleton.names.empty()) {
        QMessageBox::information(this, tr("Mirror pairs"),
                                 tr("This class has no keypoints, so it has no pairs of them."));
        return;
    }
    QInputDialog dialog(this);
    dialog.setWindowTitle(tr("Mirror pairs"));
    dialog.setOption(QInputDialog::UsePlainTextEditForTextInput);
    dialog.setLabelText(
        tr("<p>Which keypoints change places when an image is flipped? Write pairs such as "
           "left_ear=right_ear, "
           "or <i>none</i>, or <i>auto</i> to go by their names.</p><p>The keypoints are %1.</p>")
            .arg(toQString(join(skeleton.names, ", ")).toHtmlEscaped()));
    dialog.setTextValue(toQString(spellMirrorPairs(skeleton)));
    dialog.findChild<QLabel*>()->setWordWrap(true);
    if (dialog.exec() == QDialog::Accepted)
        m_document.attempt(tr("Set mirror pairs"), [&] {
            return setMirrorPairs(m_document.dataset(), objectClass.id,
                                  dialog.textValue().toStdString());
        });
}

void ClassPanel::merge(const ObjectClass& objectClass)
{
    QStringList others;
    for (const ObjectClass& other : m_document.dataset().classes) {
        if (other.id != objectClass.id)
            others << toQString(other.name);
    }
    bool accepted = false;
    const QString into =
        QInputDialog::getItem(this, tr("Merge classes"), tr("Move its objects to the class:"),
                              others, 0, false, &accepted);
    if (const std::optional<ClassId> id = m_document.dataset().classNamed(into.toStdString());
        accepted && id)
        m_document.attempt(tr("Merge classes"),
                           [&] { return mergeClasses(m_document.dataset(), objectClass.id, *id); });
}

void ClassPanel::remove(const ObjectClass& objectClass)
{
    const qsizetype boxes = m_document.boxesOf(objectClass.id);
    if (boxes == 0 ||
        QMessageBox::question(
            this, tr("Delete a class"),
            tr("Delete this class with its objects (%L1)? You can undo this.").arg(boxes)) ==
            QMessageBox::Yes)
        m_document.attempt(tr("Delete a class"),
                           [&] { return deleteClass(m_document.dataset(), objectClass.id); });
}

} // namespace headroom::ui

#include "moc_class_panel.cpp"
