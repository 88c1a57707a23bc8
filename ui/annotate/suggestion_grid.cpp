#include "ui/annotate/suggestion_grid.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/gallery.h"

#include <QComboBox>
#include <QScrollBar>

namespace headroom::ui {

class SuggestionGrid::Model : public GalleryModel {
public:
    struct Entry {
        ImageId image = 0;
        std::size_t place = 0;
        double score = 0;
    };

    Model(const Document& document, QObject* parent) : GalleryModel(parent), m_document(document) {}

    void list(ClassId id, double confidence)
    {
        beginResetModel();
        m_entries.clear();
        for (const Image& image : m_document.dataset().images) {
            for (std::size_t place = 0; const Suggestion& suggestion : image.suggestions) {
                if (suggestion.classId == id && suggestion.score >= confidence)
                    m_entries.push_back({image.id, place, suggestion.score});
                ++place;
            }
        }
        std::ranges::stable_sort(m_entries, std::greater(), &Entry::score);
        endResetModel();
    }

    const Entry& entryAt(int row) const { return m_entries.at(static_cast<std::size_t>(row)); }
    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_entries.size());
    }

    GalleryItem itemAt(int row) const override
    {
        const Dataset& dataset = m_document.dataset();
        const Image* image = dataset.findImage(entryAt(row).image);
        if (!image || entryAt(row).place >= image->suggestions.size())
            return {}; // It is about to be listed anew.
        const Suggestion& suggestion = image->suggestions[entryAt(row).place];
        const ObjectClass& objectClass = dataset.classWithId(suggestion.classId);
        return {.file = image->file,
                .mapping = dataset.mapping,
                .part = cropAround(suggestion.shape.box, image->size),
                .isCrop = true,
                .outlines = {{suggestion.shape,
                              colourOf(objectClass),
                              {},
                              Qt::DashLine,
                              objectClass.skeleton.edges}},
                .title = QString("%L1").arg(suggestion.score, 0, 'f', 2),
                .detail = pathToQString(image->file.filename())};
    }

private:
    const Document& m_document;
    std::vector<Entry> m_entries;
};

SuggestionGrid::SuggestionGrid(Document& document, double confidence, QWidget* parent)
    : QDialog(parent),
      m_document(document),
      m_confidence(confidence),
      m_model(new Model(document, this)),
      m_crops(new Gallery(m_model, digitsWidth(15))),
      m_class(new QComboBox)
{
    setWindowTitle(tr("Suggestions by class"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(parent->window()->size() * 0.85);
    m_class->setAccessibleName(tr("Class"));
    m_class->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_crops->setObjectName("crops");
    m_crops->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_crops->setHint(tr("No suggestion reaches a confidence of %L1.").arg(confidence, 0, 'f', 2));
    setLayout(column(
        {row({m_class,
              {shrinkable(quietLabel(
                   tr("Select the wrong ones and reject them, then select all and accept."))),
               1},
              buttonFor(action(this, tr("Select all"), {}, [this] { m_crops->selectAll(); })),
              buttonFor(
                  action(this, tr("Accept"), {tr("Y")}, [this] { decide(Decision::Accept); })),
              buttonFor(
                  action(this, tr("Reject"), {tr("X")}, [this] { decide(Decision::Reject); })),
              buttonFor(action(this, tr("Undo"), {QKeySequence::Undo},
                               [this] { m_document.undoStack().undo(); })),
              buttonFor(action(this, tr("Close"), {}, [this] { close(); }))}),
         m_crops}));
    layout()->setContentsMargins(12, 12, 12, 12);
    m_crops->setFocus();

    connect(m_class, &QComboBox::activated, this,
            [this] { m_model->list(m_class->currentData().toLongLong(), m_confidence); });
    connect(&document, &Document::edited, this, &SuggestionGrid::listClasses);
    connect(&document, &Document::opened, this, &SuggestionGrid::listClasses);
    listClasses();
}

void SuggestionGrid::listClasses()
{
    std::map<ClassId, int> counts;
    for (const Image& image : m_document.dataset().images) {
        for (const Suggestion& suggestion : image.suggestions) {
            if (suggestion.score >= m_confidence)
                ++counts[suggestion.classId];
        }
    }
    const QVariant before = m_class->currentData();
    m_class->clear();
    for (const auto& [id, count] : counts)
        m_class->addItem(
            tr("%1 (%L2)")
                .arg(toQString(m_document.dataset().classWithId(id).name), QString::number(count)),
            qint64{id});
    m_class->setCurrentIndex(std::max(m_class->findData(before), 0));
    const int scrolled = m_crops->verticalScrollBar()->value();
    m_model->list(m_class->currentData().toLongLong(), m_confidence);
    m_crops->doItemsLayout();
    m_crops->verticalScrollBar()->setValue(m_class->currentData() == before ? scrolled : 0);
}

void SuggestionGrid::decide(Decision decision)
{
    std::map<ImageId, std::set<std::size_t>> places;
    for (const QModelIndex& index : m_crops->selectionModel()->selectedIndexes())
        places[m_model->entryAt(index.row()).image].insert(m_model->entryAt(index.row()).place);
    m_document.perform(decision == Decision::Accept ? tr("Accept suggestions")
                                                    : tr("Reject suggestions"),
                       decideOn(m_document.dataset(), places, decision));
}

} // namespace headroom::ui

#include "moc_suggestion_grid.cpp"
