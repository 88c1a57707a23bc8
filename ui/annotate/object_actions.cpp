#include "ui/annotate/object_actions.h"

#include "ui/annotate/attribute_dialog.h"
#include "ui/widgets/controls.h"

#include <QCoreApplication>
#include <QMenu>

namespace headroom::ui {
namespace {

class ObjectActions {
    Q_DECLARE_TR_FUNCTIONS(ObjectActions)

public:
    ObjectActions(QWidget* page, ImageEditor& editor) : m_page(page), m_editor(editor) {}

    void addSelecting() const
    {
        action(m_page, tr("Select the previous object"), {tr(",")},
               std::bind_front(stepSelection, std::ref(m_editor), -1));
        action(m_page, tr("Select the next object"), {tr(".")},
               std::bind_front(stepSelection, std::ref(m_editor), 1));
        action(m_page, tr("Select all objects"), {QKeySequence::SelectAll},
               std::bind_front(selectAll, std::ref(m_editor)));
    }

    QMenu* addMenu() const
    {
        const auto on = [this](void (ImageEditor::*slot)()) {
            return std::bind_front(slot, &m_editor);
        };
        const QList<QAction*> ofSelection{
            action(m_page, tr("Attributes…"), {tr("Ctrl+E")},
                   [page = m_page, &editor = m_editor] {
                       if (!editor.selection().empty())
                           (new AttributeDialog(editor, page))->open();
                   }),
            action(m_page, tr("Hide or show"), {tr("H")}, on(&ImageEditor::toggleHidden)),
            action(m_page, tr("Hide all of this class"), {tr("Ctrl+H")},
                   on(&ImageEditor::hideClassesOfSelection)),
            action(m_page, tr("Lock or unlock"), {tr("L")}, on(&ImageEditor::toggleLocked)),
            action(m_page, tr("Duplicate"), {tr("Ctrl+D")}, on(&ImageEditor::duplicate)),
            action(m_page, tr("Delete"), {Qt::Key_Delete, Qt::Key_Backspace},
                   on(&ImageEditor::deleteSelection))};
        auto* menu = new QMenu(m_page);
        menu->setObjectName("objectMenu");
        menu->addActions(ofSelection);
        menu->addSeparator();
        menu->addActions(
            {action(m_page, tr("Copy the selection, or all"), {QKeySequence::Copy},
                    on(&ImageEditor::copy)),
             action(m_page, tr("Paste"), {QKeySequence::Paste}, on(&ImageEditor::paste)),
             action(m_page, tr("Show all hidden objects"), {tr("Shift+H")},
                    on(&ImageEditor::showAll))});
        QObject::connect(&m_editor, &ImageEditor::changed, menu, [ofSelection, &editor = m_editor] {
            for (QAction* one : ofSelection)
                one->setEnabled(!editor.selection().empty());
        });
        return menu;
    }

private:
    static void stepSelection(ImageEditor& editor, int by)
    {
        if (!editor.image() || editor.image()->annotations.empty())
            return;
        const std::vector<Annotation>& objects = editor.image()->annotations;
        const Selection& now = editor.selection();
        const std::ptrdiff_t place = now.empty() ? 0
                                                 : editor.image()->findObject(*now.begin()) -
                                                       objects.data() + std::ssize(objects) + by;
        editor.select({objects[static_cast<std::size_t>(place) % objects.size()].id});
    }

    static void selectAll(ImageEditor& editor)
    {
        if (!editor.image())
            return;
        Selection all;
        for (const Annotation& object : editor.image()->annotations) {
            if (!editor.isHidden(object))
                all.insert(object.id);
        }
        editor.select(all);
    }

    QWidget* m_page;
    ImageEditor& m_editor;
};

} // namespace

QMenu* addObjectActions(QWidget* page, ImageEditor& editor)
{
    const ObjectActions actions(page, editor);
    actions.addSelecting();
    return actions.addMenu();
}

} // namespace headroom::ui
