#include "results/merge.h"

#include "harness.h"

namespace gemmfuzz {
namespace {

TEST(Merge, CountsHitsOfRepeatedShardOnce) {
  ShardResult shard;
  Finding& finding = shard.result.findings.emplace_back();
  finding.entry.calls = parse_case("gemm m=2");
  finding.entry.verdict.kind = VerdictKind::mismatch;
  finding.hits = 3;
  const RunResult total = merge_shards({shard, shard});
  ASSERT_THAT(total.findings, SizeIs(1));
  EXPECT_EQ(total.findings[0].hits, 3);
}

}  // namespace
}  // namespace gemmfuzz
