//! What the compiler says of a struct that disagrees with its table.

#[test]
fn a_struct_that_disagrees_with_its_table_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
