#include <fmt/format.h>

#include "embedded/chart_min_js.h"
#include "embedded/charts_js.h"
#include "embedded/page_css.h"
#include "embedded/page_js.h"
#include "report/report.h"

namespace gemmfuzz {
namespace {

/// Serializes `json` with `<` escaped, so that it cannot close the enclosing script element.
std::string serialize_for_script(const Json& json) {
  std::string escaped;
  for (const char character : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    escaped += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return escaped;
}

}  // namespace

std::string render_html(const Report& report) {
  constexpr std::array kStatusNames = {"good", "tolerated", "bad", "broken"};
  Json items = Json::array();
  for (const ReportItem& item : report.items) {
    items.push_back({{"section", item.section},
                     {"name", item.name},
                     {"standing", kStatusNames[static_cast<std::size_t>(item.status)]},
                     {"summary", item.summary},
                     {"details", item.details},
                     {"picture", item.mismatch_map}});
  }
  Json page = {{"title", report.title},   {"outcome", report.outcome},
               {"status", report.status}, {"lead", report.summary_lines},
               {"items", items},          {"data", report.data}};
  page["data"].erase("findings");  // `items` already contains the findings.
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>gemmfuzz</title>
<style>{}</style>
<body>
<noscript>This page needs JavaScript. summary.md beside it has the same findings.</noscript>
<script id="report" type="application/json">{}</script>
<script>{}</script>
<script>{}{}</script>
</html>
)",
                     embedded::page_css, serialize_for_script(page), embedded::chart_min_js, embedded::charts_js,
                     embedded::page_js);
}

}  // namespace gemmfuzz
