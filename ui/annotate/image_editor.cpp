#include "ui/annotate/image_editor.h"

#include "engine/dataset/class_edits.h"

namespace headroom::ui {
namespace {

/// The same boxes, where they are after some others have been added or taken away.
Selection followed(const Selection& selection, const Image& before, const Image& after)
{
    if (before.annotations.size() == after.annotations.size())
        return selection;
    Selection moved;
    for (const std::size_t index : selection) {
        for (std::size_t place = 0; place < after.annotations.size(); ++place) {
            if (after.annotations[place] == before.annotations[index] && moved.insert(place).second)
                break;
        }
    }
    return moved;
}

} // namespace

ImageEditor::ImageEditor(Document& document, QObject* parent)
    : QObject(parent), m_document(document)
{
    connect(&document, &Document::edited, this, &ImageEditor::follow);
    connect(&document, &Document::opened, this, [this] {
        m_clipboard.clear();
        setImage(m_id);
    });
}

void ImageEditor::follow(const Edit& edit)
{
    for (const auto& [before, after] : edit.images) {
        if (before && before->id == m_id)
            m_selection = after ? followed(m_selection, *before, *after) : Selection();
    }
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
    if (m_selection.empty())
        return;
    std::vector<Annotation> boxes = image()->annotations;
    for (const std::size_t index : m_selection)
        boxes[index].classId = id;
    replaceBoxes(tr("Change the class"), std::move(boxes));
}

void ImageEditor::addBox(const Box& box)
{
    if (!image())
        return;
    if (!activeClass())
        m_document.perform(tr("Add a class"), addClass(dataset(), m_document.freeClassId(),
                                                       tr("object").toStdString()));
    append(tr("Draw a box"), {{*activeClass(), box}});
}

void ImageEditor::replaceBoxes(const QString& title, std::vector<Annotation> boxes,
                               Document::Merging merging)
{
    m_document.perform(title, setBoxes(dataset(), m_id, std::move(boxes)), merging);
}

void ImageEditor::nudge(Point by, bool resizing)
{
    if (m_selection.empty())
        return;
    std::vector<Annotation> boxes = image()->annotations;
    for (const std::size_t index : resizing ? m_selection : Selection())
        resizeBox(boxes[index], {1, 1}, by, image()->size);
    if (!resizing)
        moveBoxes(boxes, m_selection, by, image()->size);
    replaceBoxes(tr("Nudge"), std::move(boxes), Document::Merging::WithItsKind);
}

void ImageEditor::deleteSelection()
{
    if (m_selection.empty())
        return;
    std::vector<Annotation> kept;
    for (std::size_t index = 0; const Annotation& annotation : image()->annotations) {
        if (!m_selection.contains(index++))
            kept.push_back(annotation);
    }
    replaceBoxes(tr("Delete boxes"), std::move(kept));
}

std::vector<Annotation> ImageEditor::selected() const
{
    std::vector<Annotation> boxes;
    for (const std::size_t index : m_selection)
        boxes.push_back(image()->annotations[index]);
    return boxes;
}

void ImageEditor::append(const QString& title, const std::vector<Annotation>& more)
{
    if (!image())
        return;
    std::vector<Annotation> boxes = image()->annotations;
    Selection added;
    for (Annotation annotation : more) {
        annotation.box = intersection(annotation.box, Box::covering(image()->size));
        const bool classIsThere = dataset().hasClass(annotation.classId);
        if (classIsThere && annotation.box.area() > 0 &&
            std::ranges::count(boxes, annotation) == 0) {
            added.insert(boxes.size());
            boxes.push_back(std::move(annotation));
        }
    }
    replaceBoxes(title, std::move(boxes));
    select(added);
}

void ImageEditor::duplicate()
{
    std::vector<Annotation> copies = selected();
    for (std::size_t index = 0; index < copies.size(); ++index) {
        const Box box = copies[index].box;
        const Size size = image()->size;
        const double step = std::max(2.0, std::min(box.width, box.height) / 4);
        moveBoxes(copies, {index},
                  {box.right() + step > size.width ? -step : step,
                   box.bottom() + step > size.height ? -step : step},
                  size);
    }
    append(tr("Duplicate boxes"), copies);
}

void ImageEditor::copy()
{
    if (image())
        m_clipboard = m_selection.empty() ? image()->annotations : selected();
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
        annotation = other.size == image()->size ? annotation
                                                 : fittedTo(annotation, resizing(annotation.box));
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
    if ((accepted.empty() ? *image() : *accepted.images.front().after).undecidedRegions().empty()) {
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
