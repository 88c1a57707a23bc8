#include "ui/dataset/problem_panel.h"

#include "engine/commands/editing.h"
#include "ui/widgets/controls.h"

#include <QListWidget>

namespace headroom::ui {

ProblemPanel::ProblemPanel(Document& document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_summary(quietLabel()),
      m_list(new QListWidget),
      m_check(std::bind_front(&ProblemPanel::list, this),
              std::bind_front(&QLabel::setText, m_summary))
{
    m_summary->setWordWrap(true);
    m_list->setObjectName("problems");
    m_list->setAccessibleName(tr("Problems"));
    m_list->setWordWrap(true);
    m_list->setSpacing(5);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setLayout(column({m_summary, m_list}));
    layout()->setContentsMargins(8, 8, 8, 8);

    for (const auto signal : {&QListWidget::clicked, &QListWidget::activated})
        connect(m_list, signal, this,
                [this](const QModelIndex& index) { openImageOf(index.row()); });
    connect(&document, &Document::opened, this, &ProblemPanel::check);
    connect(&document, &Document::stored, this, &ProblemPanel::check);
}

void ProblemPanel::check()
{
    if (!isVisible())
        return;
    m_summary->setText(tr("Checking…"));
    m_check.ask(std::bind_front(checkProject, m_document.folder()));
}

void ProblemPanel::list(std::vector<Problem> problems)
{
    constexpr std::size_t mostShown = 500;
    m_problems = std::move(problems);
    m_list->clear();
    for (const auto& [file, message] :
         std::span(m_problems).first(std::min(m_problems.size(), mostShown)))
        m_list->addItem(toQString(badInput(message, file.filename()).what()));
    if (m_problems.size() > mostShown)
        m_summary->setText(tr("The first %L1 of %L2. 'headroom check' lists them all.")
                               .arg(mostShown)
                               .arg(m_problems.size()));
    else
        m_summary->setText(m_problems.empty() ? tr("No problems found.")
                                              : tr("Click one to open its image."));
}

void ProblemPanel::openImageOf(int row)
{
    // An import's problem belongs to a label file, which is named as its image is or quotes it.
    const auto& [file, message] = m_problems.at(static_cast<std::size_t>(row));
    const std::vector<Image>& images = m_document.dataset().images;
    auto found = std::ranges::find(images, file, &Image::file);
    if (found == images.end())
        found = std::ranges::find_if(images, [&](const Image& image) {
            return image.file.stem() == file.stem() ||
                   message.find(toUtf8(image.file.filename()) + '\'') != std::string::npos;
        });
    if (found != images.end())
        emit imageChosen(found->id);
}

} // namespace headroom::ui
