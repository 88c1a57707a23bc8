#include "ui/document/image_list_model.h"

#include "ui/widgets/theme.h"

namespace headroom::ui {

ImageListModel::ImageListModel(Document& document, QObject* parent)
    : GalleryModel(parent), m_document(document)
{
    connect(&document, &Document::opened, this, [this] {
        const bool isAnother = std::exchange(m_project, m_document.folder()) != m_document.folder();
        setFilter(isAnother ? ImageFilter() : m_filter);
    });
    connect(&document, &Document::edited, this, [this](const Edit& edit) {
        if (edit.images.size() > 1 || edit.addsOrRemovesImages() || !edit.classes.empty())
            setFilter(m_filter);
        if (!m_ids.empty())
            emit dataChanged(index(0), index(rowCount() - 1));
    });
}

void ImageListModel::setFilter(const ImageFilter& filter)
{
    m_filter = filter;
    if (m_filter.classId && !m_document.dataset().hasClass(*m_filter.classId))
        m_filter.classId.reset();
    refilter();
    emit filterChanged();
}

void ImageListModel::refilter()
{
    std::vector<ImageId> ids = m_filter.select(m_document.dataset());
    if (ids == m_ids)
        return;
    beginResetModel();
    m_ids = std::move(ids);
    endResetModel();
}

void ImageListModel::setConfidence(double confidence)
{
    m_confidence = confidence;
    if (!m_ids.empty())
        emit dataChanged(index(0), index(rowCount() - 1));
}

int ImageListModel::rowOf(ImageId id) const
{
    const auto found = std::ranges::find(m_ids, id);
    return found == m_ids.end() ? -1 : static_cast<int>(found - m_ids.begin());
}

int ImageListModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_ids.size());
}

GalleryItem ImageListModel::itemAt(int row) const
{
    const Dataset& dataset = m_document.dataset();
    const Image* image = dataset.findImage(idAt(row));
    if (!image)
        return {}; // It has just been removed, and the reset is under way.
    GalleryItem item{.file = image->file,
                     .mapping = m_document.dataset().mapping,
                     .part = Box::covering(image->size),
                     .title = pathToQString(image->file.filename()),
                     .detail = describe(*image)};
    const auto add = [&](const auto& object, Qt::PenStyle style) {
        const ObjectClass& objectClass = dataset.classWithId(object.classId);
        item.outlines.push_back(
            {object.shape, colourOf(objectClass), {}, style, objectClass.skeleton.edges});
    };
    for (const Annotation& annotation : image->annotations)
        add(annotation, annotation.crowd ? Qt::DotLine : Qt::SolidLine);
    for (const Suggestion& suggestion : image->suggestions) {
        if (suggestion.score >= m_confidence)
            add(suggestion, Qt::DashLine);
    }
    return item;
}

QString ImageListModel::describe(const Image& image)
{
    if (!image.labelled)
        return image.suggestions.empty() ? tr("not labelled yet") : tr("has suggestions");
    QStringList parts{toQString(nameOf(image.split))};
    const std::size_t count = image.annotations.size();
    if (image.hasLabelMap())
        parts << tr("label map");
    else
        parts << (count == 0   ? tr("empty")
                  : count == 1 ? tr("1 object")
                               : tr("%L1 objects").arg(count));
    if (image.reviewed)
        parts << tr("reviewed");
    if (image.isUnfinished())
        parts << tr("unfinished");
    return parts.join(" · ");
}

} // namespace headroom::ui

#include "moc_image_list_model.cpp"
