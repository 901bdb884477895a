// Parses JSON into a tree, and writes that with indentation. It is run as the
// programs of driver.h are.

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let input = std::fs::read_to_string(&arguments[1]).unwrap();
    let mut digest = 0u64;
    for _ in 0..arguments[2].parse::<u64>().unwrap() {
        let text = json::parse(&input).unwrap().pretty(2);
        for byte in text.bytes().step_by(13) {
            digest = (digest ^ u64::from(byte)).wrapping_mul(0x100000001b3);
        }
    }
    println!("{:x}", digest);
}
