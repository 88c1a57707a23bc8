#include "ui/annotate/object_list.h"

#include "ui/widgets/theme.h"

#include <QScopedValueRollback>

namespace headroom::ui {

class ObjectList::Model : public QAbstractListModel {
public:
    Model(const ImageEditor& editor, QObject* parent) : QAbstractListModel(parent), m_editor(editor)
    {
    }

    void refresh()
    {
        const Image* image = m_editor.image();
        const int rows =
            image ? static_cast<int>(image->annotations.size() + m_editor.shownSuggestions()) : 0;
        if (rows != m_rows) {
            beginResetModel();
            m_rows = rows;
            endResetModel();
        } else if (rows > 0) {
            emit dataChanged(index(0), index(rows - 1));
        }
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_rows; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const Image* image = m_editor.image();
        const auto row = static_cast<std::size_t>(index.row());
        if (!image || row >= image->annotations.size() + image->suggestions.size() ||
            (role != Qt::DisplayRole && role != Qt::DecorationRole))
            return {};
        const Suggestion* suggestion = row < image->annotations.size()
                                           ? nullptr
                                           : &image->suggestions[row - image->annotations.size()];
        const ObjectClass& objectClass = m_editor.dataset().classWithId(
            suggestion ? suggestion->classId : image->annotations[row].classId);
        if (role == Qt::DecorationRole)
            return swatchOf(colourOf(objectClass));
        if (suggestion)
            return ObjectList::tr("%1?  suggested at %L2")
                .arg(toQString(objectClass.name))
                .arg(suggestion->score, 0, 'f', 2);
        const Annotation& object = image->annotations[row];
        const auto& box = object.shape.box;
        QStringList parts{toQString(objectClass.name),
                          ObjectList::tr("%1 × %2").arg(qRound(box.width)).arg(qRound(box.height))};
        if (object.trackId)
            parts << ObjectList::tr("track %1").arg(*object.trackId);
        if (m_editor.isHidden(object))
            parts << ObjectList::tr("hidden");
        if (m_editor.isLocked(object))
            parts << ObjectList::tr("locked");
        return parts.join("  ·  ");
    }

private:
    const ImageEditor& m_editor;
    int m_rows = 0;
};

ObjectList::ObjectList(ImageEditor& editor, QWidget* parent)
    : QListView(parent), m_editor(editor), m_model(new Model(editor, this))
{
    setAccessibleName(tr("Objects"));
    setObjectName("objects");
    setContextMenuPolicy(Qt::CustomContextMenu);
    setModel(m_model);
    setUniformItemSizes(true);
    setSelectionMode(ExtendedSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(&editor, &ImageEditor::changed, this, &ObjectList::followEditor);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ObjectList::tellEditor);
}

void ObjectList::followEditor()
{
    if (m_isInStep)
        return;
    const QScopedValueRollback guard(m_isInStep, true);
    m_model->refresh();
    QItemSelection rows;
    for (const ObjectId id : m_editor.selection()) {
        const std::ptrdiff_t place =
            m_editor.image()->findObject(id) - m_editor.image()->annotations.data();
        const QModelIndex index = m_model->index(static_cast<int>(place));
        const bool continues = !rows.isEmpty() && rows.last().bottom() + 1 == index.row();
        rows.select(continues ? QModelIndex(rows.takeLast().topLeft()) : index, index);
    }
    selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    if (!rows.isEmpty())
        scrollTo(rows.first().topLeft());
}

void ObjectList::tellEditor()
{
    if (m_isInStep || !m_editor.image())
        return;
    const QScopedValueRollback guard(m_isInStep, true);
    const std::size_t boxes = m_editor.image()->annotations.size();
    Selection selection;
    for (const QModelIndex& index : selectedIndexes()) {
        if (const auto row = static_cast<std::size_t>(index.row()); row < boxes)
            selection.insert(m_editor.image()->annotations[row].id);
        else
            m_editor.chooseSuggestion(row - boxes);
    }
    m_editor.select(selection);
    if (const QModelIndexList picked = selectedIndexes(); picked.size() == 1) {
        const Image& image = *m_editor.image();
        const auto row = static_cast<std::size_t>(picked.front().row());
        emit placeChosen(
            (row < boxes ? image.annotations[row].shape : image.suggestions[row - boxes].shape)
                .box);
    }
}

} // namespace headroom::ui

#include "moc_object_list.cpp"
