#include "ui/annotate/image_editor.h"

#include "engine/dataset/class_edits.h"
#include "ui/annotate/manipulation.h"

namespace headroom::ui {

ImageEditor::ImageEditor(Document& document, QObject* parent)
    : QObject(parent), m_document(document)
{
    connect(&document, &Document::edited, this, &ImageEditor::dropVanishedFromSelection);
    connect(&document, &Document::opened, this, [this] {
        m_clipboard.clear();
        setImage(m_id);
    });
}

void ImageEditor::dropVanishedFromSelection()
{
    std::erase_if(m_selection,
                  [now = image()](ObjectId id) { return !now || !now->findObject(id); });
    emit changed();
}

void ImageEditor::setImage(ImageId id)
{
    m_id = id;
    m_selection.clear();
    m_suggestion = 0;
    emit imageChanged();
    emit changed();
}

void ImageEditor::select(Selection selection)
{
    if (std::exchange(m_selection, std::move(selection)) != m_selection)
        emit changed();
}

std::size_t ImageEditor::shownSuggestions() const
{
    if (!image())
        return 0;
    return static_cast<std::size_t>(std::ranges::count_if(
        image()->suggestions, [this](const Suggestion& one) { return one.score >= m_threshold; }));
}

std::optional<std::size_t> ImageEditor::suggestion() const
{
    const std::size_t shown = shownSuggestions();
    return shown == 0 ? std::nullopt : std::optional(std::min(m_suggestion, shown - 1));
}

void ImageEditor::chooseSuggestion(std::size_t index)
{
    m_suggestion = index;
    m_selection.clear();
    emit changed();
}

void ImageEditor::chooseSuggestionAt(Point point)
{
    for (std::size_t index = 0, shown = shownSuggestions(); index < shown; ++index) {
        if (image()->suggestions[index].shape.box.contains(point)) {
            chooseSuggestion(index);
            return;
        }
    }
}

void ImageEditor::setThreshold(double threshold)
{
    m_threshold = threshold;
    emit changed();
}

std::optional<ClassId> ImageEditor::activeClass() const
{
    const std::vector<ObjectClass>& classes = dataset().classes;
    if (classes.empty())
        return std::nullopt;
    return dataset().hasClass(m_class) ? m_class : classes.front().id;
}

void ImageEditor::setClass(ClassId id)
{
    m_class = id;
    std::vector<Annotation> objects = selectedObjects();
    for (Annotation& object : objects)
        object.classId = id;
    updateObjects(tr("Change the class"), objects);
}

void ImageEditor::addObject(const QString& title, const Shape& shape)
{
    if (!image())
        return;
    if (!activeClass())
        m_document.perform(tr("Add a class"), addClass(dataset(), m_document.freeClassId(),
                                                       tr("object").toStdString()));
    append(title, {{*activeClass(), shape}});
}

void ImageEditor::updateObjects(const QString& title, const std::vector<Annotation>& objects,
                                Document::Merging merging)
{
    if (objects.empty())
        return;
    std::vector<Annotation> all = image()->annotations;
    for (const Annotation& object : objects) {
        if (const auto same = std::ranges::lower_bound(all, object.id, {}, &Annotation::id);
            same != all.end() && same->id == object.id)
            *same = object;
    }
    m_document.perform(title, setObjects(dataset(), m_id, std::move(all)), merging);
}

void ImageEditor::deleteSelection()
{
    if (m_selection.empty())
        return;
    std::vector<Annotation> kept = image()->annotations;
    std::erase_if(kept,
                  [this](const Annotation& object) { return m_selection.contains(object.id); });
    m_document.perform(tr("Delete boxes"), setObjects(dataset(), m_id, std::move(kept)));
}

std::vector<Annotation> ImageEditor::selectedObjects() const
{
    std::vector<Annotation> objects;
    objects.reserve(m_selection.size());
    for (const ObjectId id : m_selection)
        objects.push_back(*image()->findObject(id));
    return objects;
}

void ImageEditor::append(const QString& title, const std::vector<Annotation>& more)
{
    if (!image())
        return;
    std::vector<Annotation> all = image()->annotations;
    const std::size_t before = all.size();
    for (Annotation object : more) {
        object.id = 0;
        object.shape.box = intersection(object.shape.box, Box::covering(image()->size));
        const auto repeats = [&object](const Annotation& other) {
            return other.classId == object.classId && other.shape == object.shape;
        };
        if (dataset().hasClass(object.classId) && object.shape.box.area() > 0 &&
            std::ranges::none_of(all, repeats))
            all.push_back(std::move(object));
    }
    m_document.perform(title, setObjects(dataset(), m_id, std::move(all)));
    Selection added;
    for (const Annotation& object : std::span(image()->annotations).subspan(before))
        added.insert(object.id);
    select(added);
}

void ImageEditor::duplicate()
{
    std::vector<Annotation> copies = selectedObjects();
    for (Annotation& copy : copies) {
        copy.trackId.reset(); // It is another object.
        const Box box = copy.shape.box;
        const Size size = image()->size;
        const double step = std::max(2.0, std::min(box.width, box.height) / 4);
        moveObjects({&copy, 1},
                    {box.right() + step > size.width ? -step : step,
                     box.bottom() + step > size.height ? -step : step},
                    size);
    }
    append(tr("Duplicate boxes"), copies);
}

void ImageEditor::copy()
{
    if (image())
        m_clipboard = m_selection.empty() ? image()->annotations : selectedObjects();
}

void ImageEditor::paste()
{
    append(tr("Paste boxes"), m_clipboard);
}

void ImageEditor::copyFrom(const Image& other)
{
    if (!image())
        return;
    const Transform resizing = Transform::resizing(other.size, image()->size);
    std::vector<Annotation> boxes = other.annotations;
    for (Annotation& annotation : boxes)
        annotation.shape =
            other.size == image()->size ? annotation.shape : annotation.shape.transformed(resizing);
    append(tr("Copy from the previous image"), boxes);
}

void ImageEditor::toggleReviewed()
{
    if (!image())
        return;
    if (image()->reviewed && shownSuggestions() == 0) {
        m_document.perform(tr("Mark as not reviewed"), markNotReviewed(dataset(), {&m_id, 1}));
        return;
    }
    Edit accepted = acceptSuggestions(dataset(), {&m_id, 1}, m_threshold);
    if ((accepted.empty() ? *image() : accepted.images.front().appliedTo(*image()))
            .undecidedRegions()
            .empty()) {
        m_document.perform(tr("Mark as reviewed"),
                           markReviewed(dataset(), {&m_id, 1}, m_threshold));
        return;
    }
    m_document.perform(tr("Accept suggestions"), std::move(accepted));
    emit m_document.problem(
        tr("This image is not finished, as it has suggestions below the chosen confidence. Lower "
           "the confidence to see them, or reject them with Shift+X."));
}

void ImageEditor::markAsEmpty()
{
    if (image())
        m_document.perform(tr("Mark as empty"), markEmpty(dataset(), m_id));
}

void ImageEditor::decide(Decision decision, bool all)
{
    const QString title =
        decision == Decision::Accept ? tr("Accept suggestions") : tr("Reject suggestions");
    const std::optional<std::size_t> index = suggestion();
    if (index && !all)
        m_document.perform(title, decideOne(dataset(), m_id, *index, decision));
    else if (index && decision == Decision::Accept)
        m_document.perform(title, acceptSuggestions(dataset(), {&m_id, 1}, m_threshold));
    else if (all && decision == Decision::Reject && image())
        m_document.perform(title, rejectSuggestions(dataset(), {&m_id, 1}));
}

} // namespace headroom::ui

#include "moc_image_editor.cpp"
