#include "engine/formats/readers/csv_columns.h"

#include "engine/text/text.h"

#include <algorithm>
#include <functional>

namespace headroom {

namespace {

using Index = CsvColumns::Index;

/// "BBox_X-min (px)" becomes "xmin".
std::string headingKeyOf(std::string_view title)
{
    std::string key = caseFolded(title.substr(0, title.find_first_of("([")));
    std::erase_if(key, [](char letter) { return contains(" _-./#\n\t", {&letter, 1}); });
    for (const std::string_view prefix : {"boundingbox", "bndbox", "bbox", "bbx", "box", "rect"}) {
        if (key.starts_with(prefix) && key.size() > prefix.size() + (key.ends_with("es") ? 2 : 0))
            return key.substr(prefix.size());
    }
    return key;
}

class Titles {
public:
    explicit Titles(const std::vector<std::string>& header) : m_header(header)
    {
        std::ranges::transform(header, std::back_inserter(m_keys), headingKeyOf);
    }

    const std::string& ambiguity() const { return m_ambiguity; }
    bool has(const std::string& key) const { return std::ranges::count(m_keys, key) > 0; }

    /// The column with the first of these keys that any has. One that starts with `*` is an ending.
    Index take(std::string_view keys)
    {
        for (const std::string& wanted : split(keys, " ")) {
            const auto matches = [&wanted](const std::string& key) {
                return wanted.starts_with('*') ? key.ends_with(wanted.substr(1)) : key == wanted;
            };
            const auto found = std::ranges::find_if(m_keys, matches);
            if (found == m_keys.end())
                continue;
            const auto index = static_cast<std::size_t>(found - m_keys.begin());
            found->clear();
            if (const auto other = std::ranges::find_if(m_keys, matches); other != m_keys.end())
                m_ambiguity = std::format(
                    "the columns '{}' and '{}' could mean the same thing", m_header[index],
                    m_header[static_cast<std::size_t>(other - m_keys.begin())]);
            return index;
        }
        return std::nullopt;
    }

    /// Takes all four columns or none.
    bool takeAll(const std::array<std::string_view, 4>& keys, std::array<Index, 4>& numbers)
    {
        const std::vector<std::string> before = m_keys;
        std::ranges::transform(keys, numbers.begin(), std::bind_front(&Titles::take, this));
        if (std::ranges::count(numbers, Index()) == 0)
            return true;
        m_keys = before;
        m_ambiguity.clear();
        return false;
    }

private:
    const std::vector<std::string>& m_header;
    std::vector<std::string> m_keys;
    std::string m_ambiguity;
};

std::string takeBoxColumns(Titles& titles, std::array<Index, 4>& numbers)
{
    constexpr std::string_view left = "xmin minx xtl left x0 x1 topleftx x";
    constexpr std::string_view top = "ymin miny ytl top y0 y1 toplefty y";
    if (titles.takeAll({left, top, "xmax maxx xbr right x2 x1 bottomrightx",
                        "ymax maxy ybr bottom y2 y1 bottomrighty"},
                       numbers))
        return "xyxy";
    // "width" may be the image's, where "w" is there too.
    if (titles.takeAll({"xcenter xcentre centerx centrex cx xc",
                        "ycenter ycentre centery centrey cy yc", "w width", "h height"},
                       numbers))
        return "cxcywh";
    return titles.takeAll({left, top, "w width", "h height"}, numbers) ? "xywh" : "";
}

} // namespace

CsvColumns CsvColumns::of(const std::vector<std::string>& header)
{
    Titles titles(header);
    CsvColumns columns{header};
    const bool hasThirdCorner = titles.has("x3");
    columns.order = hasThirdCorner ? "" : takeBoxColumns(titles, columns.numbers);
    if (columns.order.empty())
        columns.packed = titles.take("bbox box boundingbox bndbox");
    columns.image =
        titles.take("filename filepath imagepath imagefile imagename imgfname imgname imgpath "
                    "image file img path imageid imgid *filename *path frame id name");
    columns.label =
        titles.take("classname labelname categoryname classlabel class label category species name "
                    "*class *label *type *category *name classid categoryid labelid cls");
    columns.imageWidth = titles.take("imagewidth imgwidth imgw width");
    columns.imageHeight = titles.take("imageheight imgheight imgh height");
    columns.split = titles.take("split subset set");
    columns.crowd = titles.take("crowd iscrowd isgroupof");
    columns.difficult = titles.take("difficult");
    columns.angle = titles.take("angle rotation theta angledeg anglerad angledegrees");
    columns.track = titles.take("trackid");
    columns.ambiguity = titles.ambiguity();
    return columns;
}

std::optional<CsvBody> findCsvBody(std::string_view text)
{
    constexpr int mostRowsAbove = 30;
    for (const char separator : {',', ';', '\t', '|'}) {
        CsvReader reader(text, separator);
        for (int above = 0; above <= mostRowsAbove; ++above) {
            const std::optional<CsvRow> row = reader.next();
            if (!row)
                break;
            if (CsvColumns columns = CsvColumns::of(row->cells); columns.hasBoxes())
                return CsvBody{std::move(columns), reader};
        }
    }
    return std::nullopt;
}

} // namespace headroom
