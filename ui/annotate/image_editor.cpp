#include "ui/annotate/image_editor.h"

#include "engine/dataset/brushwork.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/track_edits.h"
#include "engine/geometry/rasterising.h"
#include "ui/annotate/manipulation.h"

namespace headroom::ui {

ImageEditor::ImageEditor(Document& document, QObject* parent)
    : QObject(parent), m_document(document)
{
    connect(&document, &Document::edited, this, &ImageEditor::followEdit);
    connect(&document, &Document::opened, this, [this] { setImage(m_id); });
    connect(&document, &Document::left, this, [this] {
        m_clipboard.clear();
        m_hidden.clear();
        m_locked.clear();
        m_hiddenClasses.clear();
        m_id = m_class = 0;
    });
}

void ImageEditor::followEdit(const Edit& edit)
{
    for (const ImageChange& change : edit.images) {
        if (change.id() == m_id)
            m_offered.reset();
        for (const Change<Annotation>& object : change.objects) {
            if (!object.after) {
                m_hidden.erase({change.id(), object.id()});
                m_locked.erase({change.id(), object.id()});
            }
        }
    }
    if (m_offered)
        std::erase_if(m_offered->suggestions,
                      [this](const Suggestion& one) { return !dataset().hasClass(one.classId); });
    std::erase_if(m_selection,
                  [now = image()](ObjectId id) { return !now || !now->findObject(id); });
    emit changed();
}

void ImageEditor::setImage(ImageId id)
{
    m_id = id;
    m_offered.reset();
    m_selection.clear();
    m_suggestion = 0;
    emit imageChanged();
    emit changed();
}

void ImageEditor::offer(std::vector<Suggestion> suggestions)
{
    if (!image() || image()->labelled || !image()->suggestions.empty() || suggestions.empty())
        return;
    m_offered = Image(*image());
    m_offered->suggestions = std::move(suggestions);
    emit changed();
}

void ImageEditor::perform(const QString& title, const std::function<Edit()>& make)
{
    if (!m_offered) {
        m_document.perform(title, make());
        return;
    }
    m_document.undoStack().beginMacro(title);
    m_document.perform(title, setSuggestions(dataset(), {{m_id, m_offered->suggestions}}));
    m_document.perform(title, make());
    m_document.undoStack().endMacro();
}

const Annotation* ImageEditor::soleSelected() const
{
    const Annotation* object =
        m_selection.size() == 1 ? image()->findObject(*m_selection.begin()) : nullptr;
    return object && !isLocked(*object) && !isHidden(*object) ? object : nullptr;
}

const Annotation* ImageEditor::objectAt(Point point, double reach) const
{
    const Annotation* found = nullptr;
    for (const Annotation& object : image()->annotations) {
        if (touches(object.shape, point, reach) && !isHidden(object) && !isLocked(object) &&
            (!found || object.shape.box.area() <= found->shape.box.area()))
            found = &object;
    }
    return found;
}

void ImageEditor::chooseAt(Point point, double reach)
{
    const Annotation* label = objectAt(point, reach);
    double smallest = label ? label->shape.box.area() : HUGE_VAL;
    select(label ? Selection{label->id} : Selection());
    for (std::size_t index = 0, shown = shownSuggestions(); index < shown; ++index) {
        const Shape& shape = image()->suggestions[index].shape;
        if (touches(shape, point, reach) && shape.box.area() <= smallest) {
            smallest = shape.box.area();
            chooseSuggestion(index);
        }
    }
}

bool ImageEditor::isHidden(const Annotation& object) const
{
    return m_hiddenClasses.contains(object.classId) || m_hidden.contains({m_id, object.id});
}

void ImageEditor::toggle(ObjectKeys& keys)
{
    for (const ObjectId id : std::exchange(m_selection, {})) {
        if (keys.erase({m_id, id}) == 0)
            keys.emplace(m_id, id);
    }
    emit changed();
}

void ImageEditor::toggleHidden()
{
    toggle(m_hidden);
}

void ImageEditor::toggleLocked()
{
    toggle(m_locked);
}

void ImageEditor::hideClassesOfSelection()
{
    for (const Annotation& object : selectedObjects())
        m_hiddenClasses.insert(object.classId);
    select({});
}

void ImageEditor::showAll()
{
    m_hidden.clear();
    m_hiddenClasses.clear();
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

ClassId ImageEditor::classForNewObject()
{
    if (!activeClass())
        m_document.perform(tr("Add a class"), addClass(dataset(), m_document.freeClassId(),
                                                       tr("object").toStdString()));
    const ClassId id = activeClass().value();
    m_hiddenClasses.erase(id);
    return id;
}

void ImageEditor::addObject(const QString& title, const Shape& shape)
{
    if (image())
        append(title, {{classForNewObject(), shape}});
}

ObjectId ImageEditor::putObject(const QString& title, ImageId image, const Annotation& object)
{
    if (!dataset().findImage(image) || !dataset().hasClass(object.classId))
        return 0;
    std::vector<Annotation> all = dataset().imageWithId(image).annotations;
    const auto same = std::ranges::find(all, object.id, &Annotation::id);
    const bool isNew = same == all.end();
    if (isNew)
        all.emplace_back(object).id = 0;
    else
        same->shape = object.shape;
    perform(title, [&] { return setObjects(dataset(), image, all); });
    const ObjectId id = isNew ? dataset().imageWithId(image).annotations.back().id : object.id;
    if (image == m_id)
        select({id});
    return id;
}

void ImageEditor::paintLabelMap(ImageId image, RunLengths pixels, std::optional<ClassId> classId)
{
    const Image* target = dataset().findImage(image);
    if (!target || (classId && !dataset().hasClass(*classId)))
        return;
    for (const Annotation& object : target->annotations) {
        if (object.shape.isStuff() && m_locked.contains({image, object.id}))
            pixels = differenceOf(pixels, rasterised(object.shape.mask(), pixels.size));
    }
    const std::vector<Annotation> objects =
        withLabelMapPainted(target->annotations, pixels, classId);
    perform(tr("Paint the label map"), [&] { return setObjects(dataset(), image, objects); });
}

void ImageEditor::updateObjects(const QString& title, const std::vector<Annotation>& objects,
                                Document::Merging merging)
{
    if (objects.empty())
        return;
    std::vector<Annotation> all = image()->annotations;
    for (const Annotation& object : objects) {
        if (const auto same = std::ranges::lower_bound(all, object.id, {}, &Annotation::id);
            same != all.end() && same->id == object.id && !isLocked(object))
            *same = object;
    }
    m_document.perform(title, setObjects(dataset(), m_id, std::move(all)), merging);
}

void ImageEditor::deleteSelection()
{
    if (m_selection.empty())
        return;
    std::vector<Annotation> kept = image()->annotations;
    std::erase_if(kept, [this](const Annotation& object) {
        return m_selection.contains(object.id) && !isLocked(object);
    });
    m_document.perform(tr("Delete objects"), setObjects(dataset(), m_id, std::move(kept)));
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
        object.shape = object.shape.clipped(Box::covering(image()->size));
        const auto repeats = [&object](const Annotation& other) {
            return other.classId == object.classId && other.shape == object.shape;
        };
        if (dataset().hasClass(object.classId) && object.shape.box.area() > 0 &&
            std::ranges::none_of(all, repeats))
            all.push_back(std::move(object));
    }
    if (all.size() > before)
        perform(title, [&] { return setObjects(dataset(), m_id, all); });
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
    append(tr("Duplicate objects"), copies);
}

void ImageEditor::copy()
{
    if (image())
        m_clipboard = m_selection.empty() ? image()->annotations : selectedObjects();
}

void ImageEditor::paste()
{
    append(tr("Paste objects"), m_clipboard);
}

void ImageEditor::copyFrom(const Image& other)
{
    if (!image())
        return;
    if (frameNumberOf(other) && frameNumberOf(*image()) && other.size == image()->size &&
        other.file.parent_path() == image()->file.parent_path()) {
        m_document.perform(tr("Carry objects over"), carryObjectsOver(dataset(), other.id, m_id));
        return;
    }
    const Transform resizing = Transform::resizing(other.size, image()->size);
    std::vector<Annotation> boxes = other.annotations;
    for (Annotation& annotation : boxes)
        annotation.shape =
            other.size == image()->size ? annotation.shape : annotation.shape.transformed(resizing);
    append(tr("Copy from the previous image"), boxes);
}

void ImageEditor::interpolate()
{
    Edit edit = image() ? interpolateTracks(dataset(), m_id) : Edit();
    if (edit.empty())
        emit m_document.problem(tr("There are no frames to fill. Label one frame of a video, go a "
                                   "few frames on, press P to "
                                   "bring its objects along, and move them into place first."));
    m_document.perform(tr("Interpolate"), std::move(edit));
}

void ImageEditor::toggleReviewed()
{
    if (!image())
        return;
    if (image()->reviewed && shownSuggestions() == 0) {
        m_document.perform(tr("Mark as not reviewed"), markNotReviewed(dataset(), {&m_id, 1}));
        return;
    }
    const Dataset alone{dataset().classes, {*image()}};
    const Edit accepted = acceptSuggestions(alone, {&m_id, 1}, m_threshold);
    if ((accepted.empty() ? *image() : accepted.images.front().appliedTo(*image()))
            .undecidedRegions()
            .empty()) {
        perform(tr("Mark as reviewed"),
                [this] { return markReviewed(dataset(), {&m_id, 1}, m_threshold); });
        return;
    }
    decide(Decision::Accept, /*all=*/true);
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
        perform(title, [&] { return decideOn(dataset(), {{m_id, {*index}}}, decision); });
    else if (index && decision == Decision::Accept)
        perform(title, [this] { return acceptSuggestions(dataset(), {&m_id, 1}, m_threshold); });
    else if (all && decision == Decision::Reject && image())
        perform(title, [this] { return rejectSuggestions(dataset(), {&m_id, 1}); });
}

} // namespace headroom::ui

#include "moc_image_editor.cpp"
